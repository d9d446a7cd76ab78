#pragma once

#include "models/common/engine.hpp"
#include "models/numerics/scratch.hpp"

namespace vp_npu {

// The role that runs MATMUL. A model states its timing, for commands that are valid and not empty.
class MacArray : public Engine {
 public:
  static constexpr Role kRole = Role::kMac;

 protected:
  MacArray(const sc_core::sc_module_name& name, const ComponentContext& context)
      : Engine(name, context, Unit::kMac) {}

  // For a model whose answers depend only on the fields other than a band's diagonal, and have no
  // side effects. It is then not asked again about a command that it has seen.
  void remember_costs() { plans_.remember(); }

 private:
  // Only the dimensions have been checked when this is called.
  virtual MatmulPasses passes(const Matmul& matmul) const = 0;
  virtual Cycles cycles(const Matmul& matmul) const = 0;
  virtual double peak_macs_per_cycle(DataType activations) const = 0;

  // A model with a data path of its own, such as RTL, says here which products `compute` takes.
  // The others take `cycles`, and their values come from the built-in kernels.
  virtual bool computes(const Matmul& /*matmul*/) const { return false; }
  // Writes `out` and gives the cycles that this took, without waiting. The operands are in range,
  // at their addresses from `memory`. That is null in timing runs, which must take as many cycles.
  virtual Cycles compute(const Matmul& matmul, std::uint8_t* memory);

  sc_core::sc_time execute(CommandExtension& request) final;
  void make_plan(const Matmul& matmul, CommandPlan& plan) const;
  void count_macs(const Matmul& matmul, Work& work) const;

  CommandPlans<Matmul> plans_;
  KernelScratch scratch_;
};

}  // namespace vp_npu

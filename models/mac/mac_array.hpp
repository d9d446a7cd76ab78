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

 private:
  // Only the dimensions have been checked when this is called.
  virtual MatmulPasses passes(const Matmul& matmul) const = 0;
  virtual Cycles cycles(const Matmul& matmul) const = 0;
  virtual double peak_macs_per_cycle(DataType activations) const = 0;

  sc_core::sc_time execute(const Command& command, Work& work) final;

  Footprint footprint_;
  KernelScratch scratch_;
};

}  // namespace vp_npu

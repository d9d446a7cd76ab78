#pragma once

#include "models/common/engine.hpp"
#include "models/numerics/scratch.hpp"

namespace vp_npu {

// The role that runs the vector opcodes. A model states its timing, for commands that are valid and
// not empty.
class VectorUnit : public Engine {
 public:
  static constexpr Role kRole = Role::kVector;

 protected:
  VectorUnit(const sc_core::sc_module_name& name, const ComponentContext& context)
      : Engine(name, context, Unit::kVector) {}

  // As MacArray::remember_costs.
  void remember_costs() { plans_.remember(); }

 private:
  virtual Cycles cycles(Opcode opcode, const Vector& vector) const = 0;

  sc_core::sc_time execute(CommandExtension& request) final;
  void make_plan(Opcode opcode, const Vector& vector, CommandPlan& plan) const;

  CommandPlans<Vector> plans_;
  KernelScratch scratch_;
};

}  // namespace vp_npu

// A pipelined SIMD unit. It goes along each row `lanes` elements at a time, in a few steps for
// each.
#pragma once

#include "models/arch/config/parameters.hpp"
#include "models/arch/isa/vector_operands.hpp"
#include "models/arch/units.hpp"

namespace vp_npu {

// The steps that the command takes over all its elements, which is what its energy counts.
std::int64_t vector_operations(Opcode opcode, const Vector& vector);

class SimdTiming {
 public:
  explicit SimdTiming(const Parameters& parameters);

  Cycles operator()(Opcode opcode, const Vector& vector) const;

 private:
  Cycles step_cycles_of(const VectorOperand& use) const;

  std::int64_t lanes_;
  Cycles startup_cycles_;
  std::int64_t function_steps_;
  Cycles wide_step_cycles_;
  Cycles tree_depth_;
  double stretch_;
};

}  // namespace vp_npu

#include "models/vector/vector_unit.hpp"

#include "models/arch/builtin/simd_timing.hpp"
#include "models/numerics/kernels.hpp"

namespace vp_npu {

sc_core::sc_time VectorUnit::execute(const Command& command, Work& work) {
  const auto vector = command.as<Vector>();
  find_footprint(command.opcode(), vector, footprint_);
  if (footprint_.empty()) return sc_core::SC_ZERO_TIME;
  work.compute_cycles = cycles(command.opcode(), vector);
  work.vector_operations = vector_operations(command.opcode(), vector);
  const sc_core::sc_time time = claim_sram(footprint_, work);
  if (moves_data()) compute_vector(command.opcode(), vector, sram_data(), scratch_);
  return time;
}

}  // namespace vp_npu

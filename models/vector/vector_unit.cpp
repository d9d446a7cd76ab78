#include "models/vector/vector_unit.hpp"

#include "models/arch/builtin/simd_timing.hpp"
#include "models/numerics/kernels.hpp"

namespace vp_npu {

sc_core::sc_time VectorUnit::execute(CommandExtension& request) {
  const Opcode opcode = request.command->opcode();
  auto& plan = plans_.find(
      request, offsetof(Vector, band.diagonal),
      [&](const Vector& vector, CommandPlan& fresh) { make_plan(opcode, vector, fresh); });
  check_band(plan.fields.band);
  request.work = plan.work;
  if (plan.footprint.empty()) return sc_core::SC_ZERO_TIME;
  const sc_core::sc_time time = claim_sram(plan, request.work);
  if (moves_data()) compute_vector(opcode, plan.fields, sram_data(), scratch_);
  return time;
}

void VectorUnit::make_plan(Opcode opcode, const Vector& vector, CommandPlan& plan) const {
  find_footprint(opcode, vector, plan.footprint);
  if (plan.footprint.empty()) return;
  plan.work.compute_cycles = cycles(opcode, vector);
  plan.work.vector_operations = vector_operations(opcode, vector);
}

}  // namespace vp_npu

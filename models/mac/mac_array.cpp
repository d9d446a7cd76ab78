#include "models/mac/mac_array.hpp"

#include "models/arch/isa/band.hpp"
#include "models/numerics/kernels.hpp"

namespace vp_npu {

Cycles MacArray::compute(const Matmul& matmul, std::uint8_t* memory) {
  if (memory != nullptr) compute_matmul(matmul, memory, scratch_);
  return cycles(matmul);
}

sc_core::sc_time MacArray::execute(CommandExtension& request) {
  auto& plan =
      plans_.find(request, offsetof(Matmul, band.diagonal),
                  [this](const Matmul& matmul, CommandPlan& fresh) { make_plan(matmul, fresh); });
  Work& work = request.work = plan.work;
  if (plan.footprint.empty()) return sc_core::SC_ZERO_TIME;
  const Matmul& matmul = plan.fields;
  check_band(matmul.band);
  if (matmul.band.rows_per_position != 0) count_macs(matmul, work);
  const bool measures = computes(matmul);
  if (measures) {
    check_sram(plan.footprint);
    work.compute_cycles = compute(matmul, moves_data() ? sram_data() : nullptr);
  }
  const sc_core::sc_time time = claim_sram(plan, work);
  if (moves_data() && !measures) compute_matmul(matmul, sram_data(), scratch_);
  return time;
}

void MacArray::make_plan(const Matmul& matmul, CommandPlan& plan) const {
  check_dimensions(matmul);
  if (matmul.m == 0 || matmul.n == 0 || matmul.k == 0) return;
  find_footprint(matmul, passes(matmul), plan.footprint);
  if (!computes(matmul)) plan.work.compute_cycles = cycles(matmul);
  plan.work.products = matmul.m * matmul.n * matmul.k;
  plan.work.mac_kind = mac_kind(matmul);
  count_macs(matmul, plan.work);
}

void MacArray::count_macs(const Matmul& matmul, Work& work) const {
  work.macs = useful_macs(matmul);
  work.peak_mac_cycles = work.macs / peak_macs_per_cycle(static_cast<DataType>(matmul.a.type));
}

}  // namespace vp_npu

#include "models/mac/mac_array.hpp"

#include "models/arch/isa/band.hpp"
#include "models/numerics/kernels.hpp"

namespace vp_npu {

Cycles MacArray::compute(const Matmul& matmul, std::uint8_t* memory) {
  if (memory != nullptr) compute_matmul(matmul, memory, scratch_);
  return cycles(matmul);
}

sc_core::sc_time MacArray::execute(const Command& command, Work& work) {
  const auto matmul = command.as<Matmul>();
  check_dimensions(matmul);
  if (matmul.m == 0 || matmul.n == 0 || matmul.k == 0) return sc_core::SC_ZERO_TIME;
  find_footprint(matmul, passes(matmul), footprint_);
  const bool measures = computes(matmul);
  if (measures) check_sram(footprint_);
  work.compute_cycles =
      measures ? compute(matmul, moves_data() ? sram_data() : nullptr) : cycles(matmul);
  work.macs = useful_macs(matmul);
  work.products = matmul.m * matmul.n * matmul.k;
  work.mac_kind = mac_kind(matmul);
  work.peak_mac_cycles = work.macs / peak_macs_per_cycle(static_cast<DataType>(matmul.a.type));
  const sc_core::sc_time time = claim_sram(footprint_, work);
  if (moves_data() && !measures) compute_matmul(matmul, sram_data(), scratch_);
  return time;
}

}  // namespace vp_npu

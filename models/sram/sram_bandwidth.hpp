// The peak bandwidth, which bounds both built-in SRAM models.
#pragma once

#include <algorithm>
#include <cstdint>

#include "models/arch/builtin/transfer_formulas.hpp"
#include "models/common/sram_claim.hpp"

namespace vp_npu {

// A command's time if it has the whole bandwidth to itself and wastes none.
inline Cycles conflict_free_cycles(const SramClaim& claim, std::int64_t bytes_per_cycle) {
  return std::max(claim.engine_cycles, ceil_div(claim.bytes, bytes_per_cycle));
}

}  // namespace vp_npu

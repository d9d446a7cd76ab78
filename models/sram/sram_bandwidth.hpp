// The peak bandwidth, which both built-in SRAM models describe in the same way.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "models/arch/config/parameters.hpp"
#include "models/arch/cost_model.hpp"
#include "models/common/sram_claim.hpp"

namespace vp_npu {

inline std::vector<Parameter> sram_bandwidth_parameters() {
  return {Parameter::integer("bank_bytes_per_cycle", 64, 1, 4096, "the width of a bank's word"),
          Parameter::integer("ports", 1, 1, 16, "words that a bank reads or writes a cycle")};
}

inline std::int64_t sram_bytes_per_cycle(const Parameters& parameters) {
  return parameters.integer("banks") * parameters.integer("ports") *
         parameters.integer("bank_bytes_per_cycle");
}

inline void describe_sram_bandwidth(const Parameters& parameters, CostModel& costs) {
  costs.sram_bytes_per_cycle = static_cast<double>(sram_bytes_per_cycle(parameters));
}

// A command's time if it has the whole bandwidth to itself and wastes none.
inline Cycles conflict_free_cycles(const SramClaim& claim, std::int64_t bytes_per_cycle) {
  return std::max(claim.engine_cycles, ceil_div(claim.bytes, bytes_per_cycle));
}

}  // namespace vp_npu

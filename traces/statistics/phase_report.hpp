#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>

#include "models/arch/hardware.hpp"
#include "traces/statistics/statistics.hpp"

namespace vp_npu {

// What a phase's statistics alone do not tell.
struct PhaseFacts {
  std::int64_t tokens = 0;
  Picoseconds host_time = 0;  // that the host spent on it
};

// One of result.json's phases. docs/results/keys.md defines each figure.
nlohmann::ordered_json report_phase(const PhaseStatistics& phase, const PhaseFacts& facts,
                                    const Hardware& hardware);

}  // namespace vp_npu

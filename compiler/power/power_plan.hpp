// Chooses each phase's operating point and DMA rate, and the tilings that suit them.
#pragma once

#include <vector>

#include "compiler/tiling/search.hpp"

namespace vp_npu {

struct PlannedPhase {
  Target target;    // what `plan` was searched for, at the first operating point
  PhasePlan& plan;  // with its SRAM planned
  double runs;      // in an inference
};

// Replaces each plan with the fastest that keeps the power limits or, under min_energy, with the
// one of least energy that also meets its latency target. A limit below static power is passed
// over.
void plan_power(const std::vector<PlannedPhase>& phases, const Constraints& constraints,
                const Hardware& hardware);

}  // namespace vp_npu

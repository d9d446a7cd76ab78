// The energy and power in result.json. docs/results/power.md defines each figure.
#pragma once

#include "traces/result/run_result.hpp"

namespace vp_npu {

// To a phase's report that already has its operators.
void add_energy(const PhaseStatistics& phase, std::int64_t tokens, const Hardware& hardware,
                Result& report);

// The run's `power`.
Result report_power(const RunMeasures& run, const Hardware& hardware);

}  // namespace vp_npu

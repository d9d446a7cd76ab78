// The device as one heat capacity behind one resistance, running the inference over and over.
#pragma once

#include "traces/result/run_result.hpp"

namespace vp_npu {

// The run's `thermal`, from a result that has its `power`. docs/results/power.md defines its keys.
Result report_heat(const Result& result, const Hardware& hardware);

}  // namespace vp_npu

// Judges the workload's constraints by what the simulation measured.
#pragma once

#include "traces/result/run_result.hpp"

namespace vp_npu {

// The result's `constraints`: each one's limit, value and verdict, and the remedy for a miss.
Result judge_constraints(const Result& result, const Hardware& hardware);

}  // namespace vp_npu

// The parts of result.json that concern the program.
#pragma once

#include "traces/result/run_result.hpp"

namespace vp_npu {

constexpr const char* kResultFile = "result.json";
constexpr const char* kPreviousResultFile = "result.previous.json";

// What the process has used since it started.
void add_host_usage(Result& result);

bool misses_a_constraint(const Result& result);

}  // namespace vp_npu

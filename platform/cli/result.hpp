// The parts of result.json that concern the program.
#pragma once

#include <string>

#include "traces/result/run_result.hpp"

namespace vp_npu {

struct Options;

constexpr const char* kResultFile = "result.json";
constexpr const char* kPreviousResultFile = "result.previous.json";

// What the process has used since it started.
void add_host_usage(Result& result);

// Logs the finding with its likely remedy, and adds that to the notices.
void warn_of_overflow(const std::string& finding, const Options& options, Result& result);

bool misses_a_constraint(const Result& result);

}  // namespace vp_npu

// The summary's energy, heat and verdicts.
#pragma once

#include <string>

#include "traces/result/run_result.hpp"

namespace vp_npu {

std::string power_text(const Result& result);
std::string constraints_text(const Result& result);

}  // namespace vp_npu

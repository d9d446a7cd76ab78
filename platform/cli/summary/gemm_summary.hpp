// The figures in the summary of a gemm workload.
#pragma once

#include <string>

#include "platform/cli/result.hpp"

namespace vp_npu {

// A list of GEMMs, or a graph of isolated operators.
bool is_gemm(const Result& result);

// A row for each GEMM, and one for them all.
std::string gemm_table(const Result& result);

}  // namespace vp_npu

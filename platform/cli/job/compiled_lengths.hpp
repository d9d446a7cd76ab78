// The lengths that `exec` cannot exceed.
#pragma once

#include "platform/cli/job/input.hpp"

namespace vp_npu {

// Comes before the workload's own checks, whose remedies `exec` cannot follow. Throws InputError.
void check_compiled_lengths(const Workload& compiled, const Input& input, const Options& options);

}  // namespace vp_npu

// Refuses the options that ask for values which a job does not compute, with an InputError.
#pragma once

#include <string>

#include "platform/cli/job/job.hpp"

namespace vp_npu {

// `option` is the one that needs them.
void require_tokens(const Workload& workload, const std::string& option);

void check_requested_values(const Job& job, const Options& options);

}  // namespace vp_npu

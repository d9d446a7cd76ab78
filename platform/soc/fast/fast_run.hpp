// An inference whose figures are extrapolated from samples.
#pragma once

#include "platform/soc/launcher.hpp"

namespace vp_npu {

// What keeps the run from being sampled, or null.
const char* obstacle_to_sampling(const Context& context, const Workload& workload);

// Fills in all of the launcher's outcome.
void run_fast(Launcher launcher, Statistics& statistics, const Hardware& hardware);

}  // namespace vp_npu

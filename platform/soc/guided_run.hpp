// Runs in which the host works between launches: those with audio, and those with beams.
#pragma once

#include "platform/soc/launcher.hpp"

namespace vp_npu {

void run_guided(Launcher launcher);

// Makes one phase of all launches of an entry point, and counts the host's part of each beam step.
void gather_phases(InferenceOutcome& outcome);

}  // namespace vp_npu

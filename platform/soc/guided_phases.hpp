// The launches of a run that the host guided, as the phases of its result.
#pragma once

#include "platform/soc/inference.hpp"

namespace vp_npu {

// Leaves one phase of each name. A draft's operators join the main model's phases, and the host's
// work between steps joins decode.
void gather_phases(InferenceOutcome& outcome);

}  // namespace vp_npu

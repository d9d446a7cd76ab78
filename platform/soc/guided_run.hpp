// Runs in which the host works between launches: those with audio, beams or a draft.
#pragma once

#include "platform/soc/launcher.hpp"

namespace vp_npu {

void run_guided(Launcher launcher);

}  // namespace vp_npu

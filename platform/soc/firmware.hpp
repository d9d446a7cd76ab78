// What the host runs: an application of the C driver.
#pragma once

#include "platform/soc/context_memory.hpp"
#include "platform/soc/inference.hpp"

namespace vp_npu {

// Must run in the host's thread. Fills in all of the outcome but, unless the run is sampled, its
// phases' statistics.
void run_firmware(const Inference& inference, Soc& soc, const ContextMemory& memory,
                  Statistics& statistics, InferenceOutcome& outcome);

}  // namespace vp_npu

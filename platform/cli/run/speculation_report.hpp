// What speculative decoding gained or lost, against plain decoding on the same hardware.
#pragma once

#include <vector>

#include "platform/cli/result.hpp"
#include "platform/soc/inference.hpp"

namespace vp_npu {

// The time of each step without the draft, from a timing run in a process of its own. It must come
// before this process's own simulation.
std::vector<double> plain_steps_ms(const Inference& inference, Hardware hardware,
                                   const Registry& registry);

// `result` has the run's measures.
void add_speculation(const InferenceOutcome& outcome, const std::vector<double>& plain_ms,
                     Result& result);

}  // namespace vp_npu

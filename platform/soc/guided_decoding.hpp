// From the prompts of a batch to its tokens, in one launch of decode, beam step by beam step, or
// with a draft.
#pragma once

#include <functional>
#include <vector>

#include "platform/soc/launcher.hpp"

namespace vp_npu {

// A stream whose prompt is empty rests. `on_token` takes the first stream's tokens.
std::vector<SequenceOutcome> continue_prompts(Launcher& launcher,
                                              const std::vector<TokenIds>& prompts,
                                              const std::function<void(std::uint32_t)>& on_token);

}  // namespace vp_npu

// A draft model proposes tokens, one pass of the main model checks them, and the host keeps those
// that the main model would have chosen itself.
#pragma once

#include <functional>

#include "platform/soc/launcher.hpp"

namespace vp_npu {

// Both models have the prompt in their caches.
SequenceOutcome decode_speculatively(Launcher& launcher, std::int64_t prompt_tokens,
                                     const std::function<void(std::uint32_t)>& on_token);

}  // namespace vp_npu

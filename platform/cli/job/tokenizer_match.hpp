// Whether a tokenizer that the user named suits the model.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "platform/runtime/tokenizer/tokenizer.hpp"

namespace vp_npu {

// What speaks against it, if anything. `own` is the tokenizer that came with the model.
std::optional<std::string> tokenizer_mismatch(const Tokenizer& named,
                                              const std::optional<Tokenizer>& own,
                                              std::int64_t vocab_size);

}  // namespace vp_npu

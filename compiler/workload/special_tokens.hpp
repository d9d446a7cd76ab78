// The tokens that a model's prompt and its choices depend on.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/workload/workload.hpp"

namespace vp_npu {

// Stand-ins at the end of the vocabulary, for a model that has no checkpoint.
SpeechTokens assumed_speech_tokens(std::int64_t vocab_size);

// What starts each window's transcript. A language that is yet to be detected is any one, at
// `kLanguageInPrompt`. Throws InputError if the model lacks a token that is asked for.
std::vector<std::uint32_t> speech_prompt(const Workload& workload);
constexpr std::size_t kLanguageInPrompt = 1;

bool allows(const SpeechTokens& tokens, TokenRule rule, std::uint32_t token);

// The token of each logit, rising: decode.vocab_subset and the special ones. Empty for all.
std::vector<std::uint32_t> logit_tokens(const Workload& workload);

}  // namespace vp_npu

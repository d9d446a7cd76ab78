// What a run is given to read: a prompt or a text to score, as tokens, or audio. Bad input is an
// InputError.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "platform/cli/options/options.hpp"
#include "platform/runtime/audio/recording.hpp"
#include "platform/runtime/tokenizer/tokenizer.hpp"

namespace vp_npu {

struct Input {
  std::optional<Tokenizer> tokenizer;
  std::vector<TokenIds> texts;             // the prompts, or all of the text to score as one
  TokenIds window_start;                   // what leads each window of that text, such as a BOS
  TokenIds chat_stop_tokens;               // with --chat
  std::optional<Tokenizer> own_tokenizer;  // the model's, if --tokenizer replaces it
  Notices notices;
  std::vector<std::shared_ptr<const Samples>> audio;
};

// `beside` is where the tokenizer lies unless the options name one. `family` is the model's.
Input read_input(const Options& options, const std::filesystem::path& beside,
                 const std::string& family);

// The option that gave the input.
std::string source_of(const Options& options);

// The options' request, with the keys that follow from the input.
ConfigurationRequest request_for(const Input& input, const Options& options);

// Holds the tokens against the vocabulary, and the prompts against the batch. If there are none it
// makes some up, with a notice where their values matter.
void complete_input(Input& input, const Options& options, Configuration& configuration);

// The text in pieces of `length` tokens, each led by the window's start.
std::vector<TokenIds> scored_windows(const Input& input, std::int64_t length);

}  // namespace vp_npu

#include "platform/cli/input.hpp"

#include <algorithm>
#include <fmt/core.h>

#include "compiler/emit/context_file.hpp"
#include "compiler/workload/workload_keys.hpp"
#include "models/arch/config/files.hpp"
#include "platform/cli/tokenizer_match.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLargestScoredText = 256 << 20;

void find_tokenizer(const Options& options, const fs::path& beside, Input& input) {
  const bool is_named = !options.tokenizer.empty();
  if (is_named) input.tokenizer.emplace(options.tokenizer);
  if (beside.filename() == kTokenizerFile || (!beside.empty() && Tokenizer::exists_in(beside))) {
    try {
      (is_named ? input.own_tokenizer : input.tokenizer).emplace(beside);
    } catch (const InputError& error) {
      if (is_named) return;
      if (options.reads_text()) throw;
      input.notices.push_back(fmt::format("tokens stay ids, because of {}", error.what()));
    }
  }
  if (options.reads_text() && !input.tokenizer) {
    throw InputError({source_of(options)}, "there is no tokenizer to read the text",
                     options.subcommand == Subcommand::kExec
                         ? "add --tokenizer PATH, compile again with one, or use --prompt-ids"
                         : "add --tokenizer PATH or a --model that has one, or use --prompt-ids");
  }
}

void read_text(const Options& options, const std::string& family, const Tokenizer& tokenizer,
               Input& input) {
  if (options.chat) {
    input.tokens = tokenizer.encode_chat(options.prompt, family);
    input.chat_stop_tokens = tokenizer.chat_stop_tokens(family);
  } else if (!options.prompt.empty()) {
    input.tokens = tokenizer.encode(options.prompt);
    if (input.tokens.empty())
      throw InputError({"--prompt"}, "the text has no tokens", "give a longer one");
  } else if (!options.score.empty()) {
    const std::string text = read_file(options.score, kLargestScoredText);
    input.tokens = tokenizer.encode(decode_text(text, options.score), false);
    input.window_start = tokenizer.encode("");
    if (input.tokens.empty() || input.window_start.size() + input.tokens.size() < 2)
      throw InputError({options.score}, "the text is too short to score",
                       "give two tokens or more");
  }
}

}  // namespace

Input read_input(const Options& options, const fs::path& beside, const std::string& family) {
  Input input;
  find_tokenizer(options, beside, input);
  if (input.tokenizer) read_text(options, family, *input.tokenizer, input);
  for (const std::int64_t id : options.prompt_ids) {
    if (id > kMaxDimension) {
      throw InputError({"--prompt-ids", std::to_string(id)}, "the vocabulary has no such token",
                       "use the ids of the model's tokenizer");
    }
    input.tokens.push_back(id);
  }
  return input;
}

std::string source_of(const Options& options) {
  if (!options.score.empty()) return "--score";
  return options.prompt.empty() ? options.prompt_ids_source : "--prompt";
}

ConfigurationRequest request_for(const Input& input, const Options& options) {
  ConfigurationRequest request = options.request;
  const auto set = [&](const std::string& key, const ParameterValue& value) {
    request.input.push_back(
        {key, value, {source_of(options), key, json_text(value)}, Layer::kPrompt});
  };
  const auto tokens = static_cast<std::int64_t>(input.window_start.size() + input.tokens.size());
  if (!options.score.empty()) {
    set("prefill.logits", std::string("all"));
    set("decode.max_new_tokens", std::int64_t{0});
    request.scored_tokens = tokens;
    request.usual_prompt_tokens = std::min(request.usual_prompt_tokens, tokens);
  } else if (tokens != 0) {
    set("prefill.prompt_tokens", tokens);
  }
  return request;
}

void complete_input(Input& input, const Options& options, Configuration& configuration) {
  const Workload& workload = configuration.workload;
  Notices& notices = configuration.notices;
  notices.insert(notices.end(), input.notices.begin(), input.notices.end());
  const std::int64_t vocabulary = workload.model.vocab_size;
  if (input.tokenizer && !options.tokenizer.empty()) {
    if (const auto mismatch = tokenizer_mismatch(*input.tokenizer, input.own_tokenizer, vocabulary))
      notices.push_back("--tokenizer may be another model's: " + *mismatch);
  }
  for (const TokenIds* ids : {&input.window_start, &input.tokens}) {
    for (const std::uint32_t id : *ids) {
      if (id < vocabulary) continue;
      throw InputError({source_of(options), std::to_string(id)}, "the vocabulary has no such token",
                       options.prompt_ids.empty() ? "use the model's own tokenizer"
                                                  : fmt::format("use ids below {}", vocabulary));
    }
  }
  if (!options.score.empty() &&
      workload.prompt_tokens <= std::max<std::int64_t>(input.window_start.size(), 1)) {
    throw InputError(workload.origins.at("prefill.prompt_tokens"),
                     "a window this short scores no token", "raise prefill.max_seq_len");
  }
  if (options.has_input() && options.subcommand == Subcommand::kCompile) {
    notices.push_back(fmt::format("only the length of {} is kept; give the input to `exec` again",
                                  source_of(options)));
  }
  if (!input.tokens.empty()) return;

  for (std::int64_t id = 1; id <= workload.prompt_tokens; ++id)
    input.tokens.push_back(id % vocabulary);
  if (configuration.hardware.moves_data && options.subcommand != Subcommand::kCompile) {
    notices.emplace_back(
        "the prompt is assumed to count 1, 2, 3 and so on; --prompt-ids gives another");
  }
}

std::vector<TokenIds> scored_windows(const Input& input, std::int64_t length) {
  std::vector<TokenIds> windows;
  for (const std::uint32_t token : input.tokens) {
    if (windows.empty() || static_cast<std::int64_t>(windows.back().size()) == length)
      windows.push_back(input.window_start);
    windows.back().push_back(token);
  }
  return windows;
}

}  // namespace vp_npu

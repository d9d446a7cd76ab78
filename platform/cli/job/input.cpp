#include "platform/cli/job/input.hpp"

#include <algorithm>
#include <fmt/core.h>

#include "compiler/artefacts/ready_context.hpp"
#include "compiler/emit/context_file.hpp"
#include "compiler/workload/special_tokens.hpp"
#include "compiler/workload/workload_keys.hpp"
#include "models/arch/config/files.hpp"
#include "models/arch/config/layered_settings.hpp"
#include "platform/cli/job/tokenizer_match.hpp"
#include "platform/runtime/tokenizer/unicode.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;

std::string read_scored_text(const fs::path& file) {
  std::string text = read_text_file(file, kMaxScoredTextBytes);
  const std::size_t valid = tokenizing::valid_length(text);
  if (valid == text.size()) return text;
  throw InputError({file.string(), line_and_column(text, valid)}, "this is not UTF-8",
                   "save the file as UTF-8");
}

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
  for (const std::string& prompt : options.prompts) {
    input.texts.push_back(options.chat ? tokenizer.encode_chat(prompt, family)
                                       : tokenizer.encode(prompt));
    if (input.texts.back().empty())
      throw InputError({"--prompt"}, "the text has no tokens", "give a longer one");
  }
  if (options.chat) input.chat_stop_tokens = tokenizer.chat_stop_tokens(family);
  if (!options.score.empty()) {
    const TokenIds& tokens =
        input.texts.emplace_back(tokenizer.encode(read_scored_text(options.score), false));
    input.window_start = tokenizer.encode("");
    if (tokens.empty() || input.window_start.size() + tokens.size() < 2)
      throw InputError({options.score}, "the text is too short to score",
                       "give two tokens or more");
  }
}

void check_vocabulary(const TokenIds& ids, std::int64_t vocabulary, const Options& options) {
  for (const std::uint32_t id : ids) {
    if (id < vocabulary) continue;
    throw InputError({source_of(options), std::to_string(id)}, "the vocabulary has no such token",
                     options.prompt_ids.empty() ? "use the model's own tokenizer"
                                                : fmt::format("use ids below {}", vocabulary));
  }
}

std::int64_t streams_of(const Input& input) {
  return static_cast<std::int64_t>(std::max(input.texts.size(), input.audio.size()));
}

void check_batch(const Input& input, const Options& options, Configuration& configuration) {
  const std::int64_t batch = configuration.workload.batch;
  const std::int64_t prompts = streams_of(input);
  const char* noun = input.audio.empty() ? "prompts" : "recordings";
  if (batch == 1 && prompts <= 1) return;
  const Origin& origin = configuration.workload.origins.at("decode.batch");
  if (!options.score.empty() || options.subcommand == Subcommand::kCompare) {
    throw InputError(
        origin, fmt::format("{} takes no batch", options.score.empty() ? "`compare`" : "--score"),
        "set decode.batch to 1");
  }
  if (prompts > batch) {
    throw InputError(
        {source_of(options)},
        fmt::format("there are {} {}, but {}", prompts, noun, describe(origin)),
        fmt::format("give fewer, or {} decode.batch={}",
                    options.subcommand == Subcommand::kExec ? "compile again with" : "--set",
                    prompts));
  }
  if (prompts == 0 || prompts == batch) return;
  configuration.notices.push_back(
      fmt::format("{} has more sequences than {}, so they take {}", describe(origin), noun,
                  prompts == 1 ? "the same one" : fmt::format("the {} in turn", prompts)));
}

void complete_audio(Input& input, const Options& options, Configuration& configuration) {
  input.texts.push_back(speech_prompt(configuration.workload));
  if (!input.audio.empty() || !configuration.hardware.moves_data ||
      options.subcommand == Subcommand::kCompile) {
    return;
  }
  input.audio.push_back(
      std::make_shared<const Samples>(rising_tone(configuration.workload.speech->samples())));
  configuration.notices.emplace_back(
      "the audio is assumed to be a rising tone; --audio gives another");
}

}  // namespace

Input read_input(const Options& options, const fs::path& beside, const std::string& family) {
  Input input;
  for (const fs::path& file : options.audio)
    input.audio.push_back(std::make_shared<const Samples>(read_recording(file, input.notices)));
  find_tokenizer(options, beside, input);
  if (input.tokenizer) read_text(options, family, *input.tokenizer, input);
  for (const std::vector<std::int64_t>& ids : options.prompt_ids) {
    for (const std::int64_t id : ids) {
      if (id <= kMaxDimension) continue;
      throw InputError({"--prompt-ids", std::to_string(id)}, "the vocabulary has no such token",
                       "use the ids of the model's tokenizer");
    }
    input.texts.emplace_back(ids.begin(), ids.end());
  }
  return input;
}

std::string source_of(const Options& options) {
  if (!options.inputs.empty()) return "--input";
  if (!options.audio.empty()) return "--audio";
  if (!options.score.empty()) return "--score";
  return options.prompts.empty() ? options.prompt_ids_source : "--prompt";
}

ConfigurationRequest request_for(const Input& input, const Options& options) {
  ConfigurationRequest request = options.request;
  const auto setting = [&](const std::string& key, const ParameterValue& value) {
    return Setting{key, value, {source_of(options), key, json_text(value)}, Layer::kPrompt};
  };
  const auto set = [&](const std::string& key, const ParameterValue& value) {
    request.input.push_back(setting(key, value));
  };
  std::int64_t tokens = 0;
  for (const TokenIds& text : input.texts)
    tokens = std::max<std::int64_t>(tokens, input.window_start.size() + text.size());
  std::size_t samples = 0;
  for (const auto& audio : input.audio) samples = std::max(samples, audio->size());
  if (samples != 0) set("audio.seconds", static_cast<double>(samples) / kSampleRate);
  if (const std::int64_t prompts = streams_of(input); prompts > 1)
    request.implied.push_back(setting("decode.batch", prompts));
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
  check_vocabulary(input.window_start, vocabulary, options);
  for (const TokenIds& text : input.texts) check_vocabulary(text, vocabulary, options);
  check_batch(input, options, configuration);
  if (!options.score.empty() &&
      workload.prompt_tokens <= std::max<std::int64_t>(input.window_start.size(), 1)) {
    throw InputError(workload.origins.at("prefill.prompt_tokens"),
                     "a window this short scores no token", "raise prefill.max_seq_len");
  }
  if (options.has_input() && options.subcommand == Subcommand::kCompile) {
    notices.push_back(fmt::format("only the length of {} is kept; give the input to `exec` again",
                                  source_of(options)));
  }
  if (workload.speech) complete_audio(input, options, configuration);
  if (!input.texts.empty()) return;

  input.texts.push_back(counting_prompt(workload));
  if (workload.has_tokens && configuration.hardware.moves_data &&
      options.subcommand != Subcommand::kCompile) {
    notices.emplace_back(
        "the prompt is assumed to count 1, 2, 3 and so on; --prompt-ids gives another");
  }
}

std::vector<TokenIds> scored_windows(const Input& input, std::int64_t length) {
  std::vector<TokenIds> windows;
  for (const std::uint32_t token : input.texts.front()) {
    if (windows.empty() || static_cast<std::int64_t>(windows.back().size()) == length)
      windows.push_back(input.window_start);
    windows.back().push_back(token);
  }
  return windows;
}

}  // namespace vp_npu

#include "platform/cli/run/transcript.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "compiler/workload/special_tokens.hpp"

namespace vp_npu {
namespace {

// Null if there was nothing to detect it in.
Result language_of(const Speech& speech, const WindowOutcome& last, bool is_all_silent) {
  if (!speech.is_multilingual) return "en";
  if (is_all_silent && speech.detects_language()) return nullptr;
  for (const auto& [code, token] : speech.tokens.languages) {
    if (token == last.prompt.at(kLanguageInPrompt)) return code;
  }
  return nullptr;
}

}  // namespace

void describe_transcript(const Job& job, const SequenceOutcome& stream, Result& output) {
  const Speech& speech = *job.configuration.workload.speech;
  const std::vector<WindowOutcome>& windows = stream.windows;
  const auto is_silent = [](const WindowOutcome& window) { return window.is_silent; };
  output["prompt_ids"] = windows.back().prompt;
  output["language"] =
      language_of(speech, windows.back(), std::all_of(windows.begin(), windows.end(), is_silent));
  for (std::size_t index = 0; index < windows.size(); ++index) {
    const WindowOutcome& window = windows[index];
    Result entry{{"start_s", static_cast<double>(index * speech.window_samples()) / kSampleRate},
                 {"token_ids", window.tokens},
                 {"ended_by", window.met_stop_token ? "eos" : "max_new_tokens"},
                 {"is_silent", window.is_silent}};
    if (job.input.tokenizer) entry["text"] = job.input.tokenizer->decode(window.tokens);
    output["windows"].push_back(entry);
  }
}

Notices transcript_notices(const Workload& workload, const InferenceOutcome& outcome) {
  std::int64_t all = 0;
  std::int64_t silent = 0;
  std::int64_t cut = 0;
  for (const SequenceOutcome& stream : outcome.sequences) {
    for (const WindowOutcome& window : stream.windows) {
      ++all;
      silent += window.is_silent ? 1 : 0;
      cut += window.is_silent || window.met_stop_token ? 0 : 1;
    }
  }
  Notices notices;
  if (silent != 0) {
    notices.push_back(fmt::format(
        "the audio is silent in {} of {} windows, whose tokens are left out of the transcript",
        silent, all));
  }
  if (cut != 0 && workload.until_eos) {
    notices.push_back(
        fmt::format("the text of {} of {} windows is cut short by decode.max_new_tokens = {}", cut,
                    all, workload.max_new_tokens));
  }
  return notices;
}

}  // namespace vp_npu

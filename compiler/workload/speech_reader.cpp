// The keys of a model that listens, and what such a model cannot do.
#include <algorithm>
#include <cmath>
#include <fmt/core.h>

#include "compiler/workload/section_readers.hpp"
#include "compiler/workload/special_tokens.hpp"

namespace vp_npu {
namespace {

using namespace std::string_literals;

constexpr std::int64_t kUsualMelBins = 80;
constexpr std::int64_t kUsualPositions = 1500;
constexpr std::int64_t kLeastVocabulary = 8;  // the stand-ins for special tokens, and one of text

bool is_speech_model(const WorkloadValues& values) {
  return values.find<std::string>("model.architecture") == "whisper";
}

// The start of a transcript, the language, the task, and that no timestamps are wanted.
std::int64_t own_prompt_tokens(const WorkloadValues& values) {
  return values.find<bool>("model.multilingual").value_or(true) ? 4 : 2;
}

void refuse_speech_keys(const WorkloadValues& values) {
  for (const char* key : {"audio.seconds", "audio.language", "audio.task", "model.encoder_layers",
                          "model.mel_bins", "model.audio_positions", "model.multilingual"}) {
    if (!values.has(key)) continue;
    const bool is_input = values.setting(key).layer == Layer::kPrompt;
    throw InputError(is_input ? Origin{values.origin(key).source} : values.origin(key),
                     fmt::format("a {} model takes no audio", values.text("model.architecture")),
                     "leave this out, or use a whisper model");
  }
}

void refuse_text_keys(const WorkloadValues& values, const Workload& workload) {
  const auto refuse = [&](const char* key, const std::string& problem) {
    throw InputError(values.origin(key), problem, "remove the key");
  };
  if (values.text("memory.kv_cache_layout") != "static")
    refuse("memory.kv_cache_layout", "not supported yet for whisper");
  if (values.text("prefill.logits") != "last") refuse("prefill.logits", "whisper scores no text");
  const std::int64_t own = own_prompt_tokens(values);
  if (workload.has_weights && workload.prompt_tokens != own) {
    refuse("prefill.prompt_tokens",
           fmt::format("whisper's prompt has {} tokens; only a timing run takes another", own));
  }
  if (workload.model.vocab_size < kLeastVocabulary) {
    throw InputError(values.origin("model.vocab_size"), "this leaves no room for special tokens",
                     fmt::format("raise it to {} or more", kLeastVocabulary));
  }
}

void check_english_only(const WorkloadValues& values, const Speech& speech) {
  const bool is_english = speech.language == kDetectLanguage || speech.language == "en";
  if (is_english && speech.task == "transcribe") return;
  throw InputError(values.origin(is_english ? "audio.task" : "audio.language"),
                   "this model only transcribes English",
                   "remove the key, or use a multilingual model");
}

}  // namespace

std::int64_t Speech::samples() const {
  return std::max<std::int64_t>(1, std::llround(seconds * kSampleRate));
}

void assume_speech_prompt(WorkloadValues& values) {
  if (!is_speech_model(values) || values.has("prefill.input_size_bytes")) return;
  for (const char* key : {"prefill.prompt_tokens", "prefill.logits"}) {
    if (values.setting(key).layer != Layer::kPrompt) continue;
    throw InputError({values.origin(key).source}, "a whisper model reads no text",
                     "give it --audio FILE");
  }
  values.assume("prefill.prompt_tokens", own_prompt_tokens(values));
  values.assume("prefill.max_seq_len", values.integer("prefill.prompt_tokens"));
}

std::optional<Speech> read_speech(WorkloadValues& values, const Workload& workload) {
  if (!is_speech_model(values)) {
    refuse_speech_keys(values);
    return std::nullopt;
  }
  refuse_text_keys(values, workload);
  values.assume("model.encoder_layers", workload.model.layers);
  values.assume("model.mel_bins", kUsualMelBins);
  values.assume("model.audio_positions", kUsualPositions);
  values.assume("model.multilingual", true);
  values.assume("audio.language", std::string(kDetectLanguage));
  values.assume("audio.task", "transcribe"s);
  Speech speech{values.integer("model.encoder_layers"), values.integer("model.mel_bins"),
                values.integer("model.audio_positions"), values.flag("model.multilingual")};
  values.assume("audio.seconds", static_cast<double>(speech.window_samples()) / kSampleRate);
  speech.seconds = values.real("audio.seconds");
  speech.language = values.text("audio.language");
  speech.task = values.text("audio.task");
  speech.tokens = assumed_speech_tokens(workload.model.vocab_size);
  if (!speech.is_multilingual) check_english_only(values, speech);
  return speech;
}

}  // namespace vp_npu

#include "compiler/workload/special_tokens.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <set>

#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

using Tokens = std::vector<std::uint32_t>;
using NamedTokens = std::map<std::string, std::uint32_t>;

bool holds(const Tokens& tokens, std::uint32_t token) {
  return std::find(tokens.begin(), tokens.end(), token) != tokens.end();
}

std::uint32_t token_named(const NamedTokens& tokens, const std::string& name, const Origin& key) {
  if (const auto found = tokens.find(name); found != tokens.end()) return found->second;
  std::vector<std::string> names;
  for (const auto& entry : tokens) names.push_back(entry.first);
  throw InputError(key, "the model has no token for this", "use " + one_of(names));
}

std::uint32_t language_token(const Workload& workload) {
  const Speech& speech = *workload.speech;
  if (speech.tokens.languages.empty() || speech.tokens.tasks.empty()) {
    throw InputError(workload.origins.at("model.multilingual"),
                     "the checkpoint names no languages and tasks", "remove the key");
  }
  // No time depends on which token it is.
  if (speech.detects_language() || (speech.tokens.are_assumed && !workload.has_weights))
    return speech.tokens.languages.begin()->second;
  return token_named(speech.tokens.languages, speech.language,
                     workload.origins.at("audio.language"));
}

}  // namespace

SpeechTokens assumed_speech_tokens(std::int64_t vocab_size) {
  auto next = static_cast<std::uint32_t>(vocab_size);
  SpeechTokens tokens;
  const auto suppressed = [&] { return tokens.suppressed.emplace_back(--next); };
  tokens.no_timestamps = suppressed();
  for (const char* task : {"transcribe", "translate"}) tokens.tasks[task] = suppressed();
  for (const char* language : {"de", "en"}) tokens.languages[language] = suppressed();
  tokens.start = suppressed();
  tokens.end = tokens.suppressed_first.emplace_back(--next);
  tokens.are_assumed = true;
  return tokens;
}

Tokens speech_prompt(const Workload& workload) {
  const Speech& speech = *workload.speech;
  Tokens prompt{speech.tokens.start};
  if (speech.is_multilingual) {
    prompt.push_back(language_token(workload));
    prompt.push_back(
        token_named(speech.tokens.tasks, speech.task, workload.origins.at("audio.task")));
  }
  if (speech.tokens.no_timestamps) prompt.push_back(*speech.tokens.no_timestamps);
  if (!workload.has_weights) return Tokens(workload.prompt_tokens);

  const std::uint32_t highest = *std::max_element(prompt.begin(), prompt.end());
  if (highest < workload.model.vocab_size) return prompt;
  throw InputError(workload.origins.at("model.vocab_size"),
                   fmt::format("the prompt needs token {}", highest),
                   "leave the vocabulary as the checkpoint has it");
}

bool allows(const SpeechTokens& tokens, TokenRule rule, std::uint32_t token) {
  if (rule == TokenRule::kLanguage) {
    return std::any_of(tokens.languages.begin(), tokens.languages.end(),
                       [&](const auto& language) { return language.second == token; });
  }
  return !holds(tokens.suppressed, token) &&
         (rule == TokenRule::kLaterToken || !holds(tokens.suppressed_first, token));
}

Tokens logit_tokens(const Workload& workload) {
  if (workload.vocab_subset.empty()) return {};
  std::set<std::uint32_t> kept(workload.vocab_subset.begin(), workload.vocab_subset.end());
  kept.insert(workload.special_tokens.begin(), workload.special_tokens.end());
  if (workload.eos_token) kept.insert(*workload.eos_token);
  if (workload.speech) {
    kept.insert(workload.speech->tokens.end);
    for (const auto& language : workload.speech->tokens.languages) kept.insert(language.second);
  }
  return {kept.begin(), kept.lower_bound(workload.model.vocab_size)};
}

}  // namespace vp_npu

#include "platform/cli/run/generation.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include "platform/cli/console.hpp"
#include "platform/cli/run/transcript.hpp"

namespace vp_npu {

Generation::Generation(const Job& job, const Options& options, Inference& inference)
    : job_(job), options_(options), inference_(inference) {
  inference.tensor_sinks.push_back(
      logits_sink([this](const std::vector<float>& logits) { inspect(logits); }));
  if (!job.input.tokenizer || !options.score.empty()) return;
  TextStream& stream = stream_.emplace(*job.input.tokenizer, inference.prompt);
  prints_text_ = !options.json && inference.workload.batch == 1;  // the summary has a batch's
  inference.on_token = [this, &stream](std::uint32_t token) { add_text(stream.push(token)); };
}

void Generation::finish(const InferenceOutcome& outcome, Result& result) {
  if (stream_) add_text(stream_->finish());
  if (prints_text_ && !text_.empty()) print_output("\n\n");
  if (overflowed_ || !std::isfinite(outcome.surprise))
    warn_of_overflow("some logits are not finite", options_, result);
  if (outcome.fault) return;

  const SequenceOutcome& first = outcome.sequences.front();
  if (inference_.workload.speech) {
    for (const std::string& notice : transcript_notices(inference_.workload, outcome))
      result["notices"].push_back(notice);
  } else if (first.met_stop_token && stream_ && text_.empty() && !options_.chat) {
    result["notices"].push_back("the model ended the text at once; a chat model needs --chat");
  }

  Result& output = result["output"];
  if (!options_.score.empty()) {
    output["token_ids"] = Result::array();
    output["perplexity"] = std::exp(outcome.surprise / outcome.scored_tokens);
    output["scored_tokens"] = outcome.scored_tokens;
    return;
  }
  output = describe_sequence(inference_.prompt, first);
  // A batch goes on after its first sequence has ended, and audio after its first window.
  const TokenIds& followed = first.windows.empty() ? first.tokens : first.windows.front().tokens;
  candidates_.resize(std::min(candidates_.size(), followed.size() + 1));
  if (options_.top_k != 0) output["top_logits"] = top_logits();
  if (outcome.sequences.size() == 1) return;
  for (std::size_t index = 0; index < outcome.sequences.size(); ++index)
    output["sequences"].push_back(
        describe_sequence(inference_.prompt_of(index), outcome.sequences[index]));
}

Result Generation::describe_sequence(const TokenIds& prompt,
                                     const SequenceOutcome& sequence) const {
  Result output{{"token_ids", sequence.tokens}};
  if (job_.input.tokenizer) {
    TextStream stream(*job_.input.tokenizer, prompt);
    std::string text;
    for (const std::uint32_t token : sequence.tokens) text += stream.push(token);
    output["text"] = text + stream.finish();
  }
  output["prompt_ids"] = prompt;
  output["next_token"] = sequence.next_token;
  output["ended_by"] = sequence.met_stop_token ? "eos" : "max_new_tokens";
  if (inference_.workload.speech) describe_transcript(job_, sequence, output);
  return output;
}

void Generation::add_text(const std::string& piece) {
  text_ += piece;
  if (prints_text_) print_output(isatty(STDOUT_FILENO) != 0 ? inert(piece) : piece);
}

void Generation::inspect(const std::vector<float>& logits) {
  overflowed_ |=
      !std::all_of(logits.begin(), logits.end(), [](float logit) { return std::isfinite(logit); });
  if (options_.top_k == 0) return;
  std::vector<Candidate> all;
  const TokenIds& subset = job_.context.logit_tokens;
  for (std::uint32_t col = 0; col < logits.size(); ++col) {
    if (!std::isnan(logits[col])) all.push_back({subset.empty() ? col : subset[col], logits[col]});
  }
  const auto end = all.begin() + std::min<std::int64_t>(options_.top_k, all.size());
  std::partial_sort(all.begin(), end, all.end(), [](const Candidate& a, const Candidate& b) {
    return a.logit != b.logit ? a.logit > b.logit : a.id < b.id;
  });
  candidates_.emplace_back(all.begin(), end);
}

Result Generation::top_logits() const {
  Result steps = Result::array();
  for (const std::vector<Candidate>& step : candidates_) {
    Result& list = steps.emplace_back(Result::array());
    for (const auto& [id, logit] : step) {
      list.push_back({{"id", id}, {"logit", logit}});
      if (job_.input.tokenizer) list.back()["text"] = job_.input.tokenizer->spelling(id);
    }
  }
  return steps;
}

}  // namespace vp_npu

#include "platform/soc/guided_decoding.hpp"

#include <algorithm>

#include "compiler/memory/beam_table.hpp"
#include "models/numerics/number_formats.hpp"
#include "platform/soc/beam_search.hpp"
#include "platform/soc/speculative_decoding.hpp"

namespace vp_npu {
namespace {

using TokenTaker = std::function<void(std::uint32_t)>;

// Each stream's prompt goes into its first beam's cache.
void prefill(Launcher& launcher, const std::vector<TokenIds>& prompts) {
  const std::int64_t beams = launcher.workload.beam_size;
  for (std::size_t stream = 0; stream < prompts.size(); ++stream) {
    const std::int64_t first = stream * beams;
    if (prompts[stream].empty()) {
      for (std::int64_t beam = 0; beam < beams; ++beam) launcher.rest(first + beam);
      continue;
    }
    for (std::int64_t beam = 1; beam < beams; ++beam) {
      vp_npu_request request = launcher.request(first + beam);
      request.position = prompts[stream].size();
      launcher.prepare(request);
    }
    for (Launcher* model : {launcher.draft, &launcher}) {
      if (model == nullptr) continue;
      model->prepare(model->request(first), prompts[stream]);
      model->launch("prefill");
    }
  }
  InferenceOutcome& outcome = launcher.outcome;
  if (outcome.time_to_first_token == 0) outcome.time_to_first_token = outcome.total_time;
}

std::vector<SequenceOutcome> decode_at_once(Launcher& launcher, const TokenTaker& on_token) {
  std::vector<SequenceOutcome> streams(launcher.workload.batch);
  if (launcher.workload.max_new_tokens > 0) {
    launcher.launch("decode", [&](std::uint32_t stream, std::uint32_t token) {
      if (stream < streams.size()) streams[stream].tokens.push_back(token);
      if (stream == 0 && on_token) on_token(token);
    });
  }
  for (std::size_t stream = 0; stream < streams.size(); ++stream) {
    streams[stream].next_token = launcher.parameter(field_of(stream, VP_NPU_SEQUENCE_NEXT_TOKEN));
    streams[stream].met_stop_token =
        launcher.parameter(field_of(stream, VP_NPU_SEQUENCE_DONE)) != 0;
  }
  return streams;
}

// One stream's search, and its entries of the beam table.
class BeamStream {
 public:
  BeamStream(Launcher& launcher, std::int64_t stream, std::size_t prompt_tokens)
      : launcher_(launcher),
        table_(launcher.workload),
        first_(stream * table_.beams),
        prompt_tokens_(prompt_tokens),
        search_(table_.beams, launcher.workload.max_new_tokens, launcher.inference.stop_tokens) {}

  bool is_over() const { return prompt_tokens_ == 0 || search_.is_over(); }

  void prepare_step(std::size_t step) {
    if (is_over()) return retire();
    const std::vector<Candidate> candidates = read_candidates(step == 0 ? 1 : table_.beams);
    launcher_.rank(candidates.size());
    const std::vector<Candidate> next = search_.advance(candidates);
    for (std::size_t beam = 0; beam < next.size(); ++beam) {
      launcher_.set_parameter(field_of(first_ + beam, VP_NPU_SEQUENCE_NEXT_TOKEN),
                              next[beam].token);
      order_copy(beam, next[beam].beam, next[beam].beam == beam ? 0 : prompt_tokens_ + step);
    }
  }

  SequenceOutcome outcome() const {
    if (!search_.is_over()) return {};
    const TokenIds& best = search_.best();
    return {best, best.back(), search_.stops(best.back())};
  }

 private:
  std::int64_t entry(std::int64_t beam) const {
    return table_.start() + (first_ + beam) * table_.entry_bytes();
  }

  // In a timing run they are all 0, so all beams continue the first.
  std::vector<Candidate> read_candidates(std::int64_t beams) {
    const std::vector<std::uint32_t>& subset = launcher_.inference.context.logit_tokens;
    const std::int64_t count = std::min<std::int64_t>(
        table_.candidates(), subset.empty() ? launcher_.workload.model.vocab_size : subset.size());
    std::vector<Candidate> candidates;
    std::vector<float> logits(count);
    for (std::int64_t beam = 0; beam < beams; ++beam) {
      const Bytes bytes = launcher_.read(RegionId::kParameters, entry(beam), table_.entry_bytes());
      float log_total = 0;
      decode_elements(DataType::kFp32, &bytes[BeamTable::kLogTotal], 1, &log_total);
      decode_elements(DataType::kFp32, &bytes[table_.logits()], count, logits.data());
      for (std::int64_t rank = 0; rank < count; ++rank) {
        const std::uint32_t token =
            decode_int32(&bytes[BeamTable::kTokens + bytes_of(DataType::kInt32, rank)]);
        candidates.push_back({static_cast<std::size_t>(beam), token, logits[rank] - log_total});
      }
    }
    return candidates;
  }

  void order_copy(std::int64_t beam, std::int64_t source, std::size_t positions) {
    launcher_.set_parameter(entry(beam) + BeamTable::kSourceCache,
                            launcher_.request(first_ + source).kv_cache, sizeof(Address));
    launcher_.set_parameter(entry(beam) + BeamTable::kCopiedPositions, positions);
  }

  // Its rows still go through each step, at a position that their caches have room for.
  void retire() {
    for (std::int64_t beam = 0; beam < table_.beams && !is_retired_; ++beam) {
      launcher_.rest(first_ + beam);
      order_copy(beam, beam, 0);
    }
    is_retired_ = true;
  }

  Launcher& launcher_;
  BeamTable table_;
  std::int64_t first_;
  std::size_t prompt_tokens_;
  BeamSearch search_;
  bool is_retired_ = false;
};

// As without beams, the step that writes the last token is run too.
std::vector<SequenceOutcome> decode_beams(Launcher& launcher, const std::vector<TokenIds>& prompts,
                                          const TokenTaker& on_token) {
  std::vector<BeamStream> streams;
  streams.reserve(prompts.size());
  for (const TokenIds& prompt : prompts)
    streams.emplace_back(launcher, streams.size(), prompt.size());
  const auto is_over = [](const BeamStream& stream) { return stream.is_over(); };
  for (std::size_t step = 0;
       !launcher.outcome.fault && !std::all_of(streams.begin(), streams.end(), is_over); ++step) {
    const Picoseconds start = launcher.elapsed();
    for (BeamStream& stream : streams) stream.prepare_step(step);
    launcher.launch("decode");
    launcher.outcome.beam_step_times.push_back(launcher.elapsed() - start);
  }
  std::vector<SequenceOutcome> outcomes;
  outcomes.reserve(streams.size());
  for (const BeamStream& stream : streams) outcomes.push_back(stream.outcome());
  if (on_token) std::for_each(outcomes[0].tokens.begin(), outcomes[0].tokens.end(), on_token);
  return outcomes;
}

}  // namespace

std::vector<SequenceOutcome> continue_prompts(Launcher& launcher,
                                              const std::vector<TokenIds>& prompts,
                                              const TokenTaker& on_token) {
  prefill(launcher, prompts);
  std::vector<SequenceOutcome> streams =
      launcher.draft != nullptr
          ? std::vector{decode_speculatively(launcher, prompts.front().size(), on_token)}
      : launcher.workload.beam_size == 1 ? decode_at_once(launcher, on_token)
                                         : decode_beams(launcher, prompts, on_token);
  TokenIds& all = launcher.outcome.tokens;
  for (const SequenceOutcome& stream : streams)
    all.insert(all.end(), stream.tokens.begin(), stream.tokens.end());
  return streams;
}

}  // namespace vp_npu

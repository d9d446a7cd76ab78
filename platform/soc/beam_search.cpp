#include "platform/soc/beam_search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace vp_npu {
namespace {

constexpr float kImpossible = -std::numeric_limits<float>::infinity();

}  // namespace

BeamSearch::BeamSearch(std::size_t beams, std::size_t most_tokens, TokenIds stop_tokens)
    : most_tokens_(most_tokens), stop_tokens_(std::move(stop_tokens)), open_(beams) {}

bool BeamSearch::stops(std::uint32_t token) const {
  return std::find(stop_tokens_.begin(), stop_tokens_.end(), token) != stop_tokens_.end();
}

std::vector<Candidate> BeamSearch::advance(std::vector<Candidate> candidates) {
  for (Candidate& candidate : candidates) {
    if (!std::isfinite(candidate.log_probability)) candidate.log_probability = kImpossible;
  }
  const auto score_of = [&](const Candidate& candidate) {
    return open_[candidate.beam].score + candidate.log_probability;
  };
  std::stable_sort(
      candidates.begin(), candidates.end(),
      [&](const Candidate& a, const Candidate& b) { return score_of(a) > score_of(b); });

  const std::size_t beams = open_.size();
  const std::size_t length = open_.front().tokens.size() + 1;
  std::vector<Candidate> chosen;
  for (std::size_t rank = 0; rank < candidates.size() && chosen.size() < beams; ++rank) {
    const bool is_stop = stops(candidates[rank].token);
    if ((is_stop || length == most_tokens_) && rank < beams) add_ended(continued(candidates[rank]));
    if (!is_stop) chosen.push_back(candidates[rank]);
  }
  const bool may_improve =
      !chosen.empty() &&
      (ended_.size() < beams || score_of(chosen.front()) / length > ended_.back().score);
  is_over_ = length == most_tokens_ || !may_improve;

  // A vocabulary may have fewer tokens than there are beams.
  chosen.resize(beams, {candidates.front().beam, candidates.front().token, kImpossible});
  std::vector<Candidate> next = placed(chosen);
  std::vector<Text> texts;
  texts.reserve(beams);
  for (const Candidate& candidate : next) texts.push_back(continued(candidate));
  open_ = std::move(texts);
  return next;
}

BeamSearch::Text BeamSearch::continued(const Candidate& candidate) const {
  Text text = open_[candidate.beam];
  text.tokens.push_back(candidate.token);
  text.score += candidate.log_probability;
  return text;
}

void BeamSearch::add_ended(Text text) {
  text.score /= static_cast<float>(text.tokens.size());
  const auto worse = std::find_if(ended_.begin(), ended_.end(),
                                  [&](const Text& other) { return other.score < text.score; });
  ended_.insert(worse, std::move(text));
  if (ended_.size() > open_.size()) ended_.pop_back();
}

std::vector<Candidate> BeamSearch::placed(const std::vector<Candidate>& chosen) const {
  std::vector<Candidate> next(open_.size());
  std::vector<bool> is_taken(open_.size());
  std::vector<Candidate> siblings;
  for (const Candidate& candidate : chosen) {
    if (is_taken[candidate.beam]) {
      siblings.push_back(candidate);
    } else {
      next[candidate.beam] = candidate;
      is_taken[candidate.beam] = true;
    }
  }
  auto sibling = siblings.begin();
  for (std::size_t beam = 0; beam < next.size(); ++beam) {
    if (!is_taken[beam]) next[beam] = *sibling++;
  }
  return next;
}

}  // namespace vp_npu

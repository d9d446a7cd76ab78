// The tokens that the NPU draws, against the distribution that its own logits define.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/system/any_trial.hpp"

namespace vp_npu::test {
namespace {

struct Rule {
  double temperature;
  std::size_t top_k;
  double top_p;
};

Trial drawing(const Rule& rule, int steps, int seed = 3) {
  return {{"model.num_layers=1", "model.hidden_dim=16", "model.ffn_dim=16", "model.vocab_size=40",
           setting("decode.max_new_tokens", steps), setting("decode.sampling.seed", seed),
           setting("decode.sampling.temperature", rule.temperature),
           setting("decode.sampling.top_k", rule.top_k),
           setting("decode.sampling.top_p", rule.top_p)}};
}

void normalise(std::vector<double>& weights) {
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= sum;
}

// By rank: the temperature, then top-k, then top-p.
std::vector<double> probabilities(std::vector<float> logits, const Rule& rule) {
  std::sort(logits.rbegin(), logits.rend());
  std::vector<double> shares(logits.size());
  for (std::size_t rank = 0; rank < (rule.top_k == 0 ? logits.size() : rule.top_k); ++rank)
    shares[rank] = std::exp((logits[rank] - logits[0]) / rule.temperature);
  normalise(shares);
  double before = 0;
  for (double& share : shares) {
    if (before >= rule.top_p) share = 0;
    before += share;
  }
  normalise(shares);
  return shares;
}

TEST_CASE("drawn tokens follow the temperature, top-k and top-p") {
  const Rule rule = GENERATE(Rule{0.6, 0, 1}, Rule{2, 0, 1}, Rule{1, 5, 1}, Rule{0.8, 0, 0.6},
                             Rule{1.5, 12, 0.7});
  CAPTURE(rule.temperature, rule.top_k, rule.top_p);
  const TrialResult result = run_trial(drawing(rule, 1000));
  REQUIRE(result.error.empty());
  CHECK(result.hazards.empty());

  std::vector<double> seen(40);
  std::vector<double> expected(40);
  for (std::size_t step = 0; step < result.tokens.size(); ++step) {
    const std::vector<float>& logits = result.logits[step];
    const float chosen = logits[result.tokens[step]];
    const auto rank =
        std::count_if(logits.begin(), logits.end(), [&](float logit) { return logit > chosen; });
    const std::vector<double> shares = probabilities(logits, rule);
    REQUIRE(shares[rank] > 0);
    ++seen[rank];
    std::transform(shares.begin(), shares.end(), expected.begin(), expected.begin(), std::plus<>());
  }
  for (std::size_t rank = 0; rank < seen.size(); ++rank) {
    CAPTURE(rank);
    CHECK(std::abs(seen[rank] - expected[rank]) <= 4 * std::sqrt(expected[rank]) + 1);
  }
}

TEST_CASE("a seed gives the same tokens on any hardware, and another seed others") {
  const Rule rule = GENERATE(Rule{1, 0, 1}, Rule{1, 30, 0.9}, Rule{1, 0, 0.9});
  const auto tokens = [&](int seed, const char* hardware) {
    Trial trial = drawing(rule, 12, seed);
    trial.settings.insert(trial.settings.end(), {"model.vocab_size=5000", hardware});
    const TrialResult result = run_trial(trial);
    REQUIRE(result.error.empty());
    return result.tokens;
  };
  const auto first = tokens(1, "hardware.sram.size_kb=512");
  CHECK(first == tokens(1, "hardware.sram.size_kb=16"));
  CHECK(first != tokens(2, "hardware.sram.size_kb=512"));
}

TEST_CASE("one candidate, no mass or no temperature leave the greedy choice") {
  const Rule rule = GENERATE(Rule{5, 1, 1}, Rule{5, 0, 0}, Rule{1e-9, 0, 1});
  CHECK(run_trial(drawing(rule, 10)).tokens == run_trial(drawing({0, 0, 1}, 10)).tokens);
}

}  // namespace
}  // namespace vp_npu::test

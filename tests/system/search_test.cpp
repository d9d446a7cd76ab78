// Beams and subsets of the vocabulary, on a text model.
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "platform/soc/beam_search.hpp"
#include "tests/support/catch.hpp"
#include "tests/system/reference_transformer.hpp"
#include "tests/system/small_model.hpp"
#include "tests/system/trial.hpp"

namespace vp_npu::test {
namespace {

using Json = nlohmann::json;
using Settings = std::vector<std::string>;

const TokenIds kSearchPrompt{3, 1, 4};

Json run(const Settings& settings, const std::string& more = "--prompt-ids 3,1,4") {
  const Workspace here;
  here.write("w.json", configuration_of({settings}).resolved_workload);
  std::string arguments = "--workload w.json --check --trace none " + more;
  for (const std::string& setting : settings) arguments += " --set '" + setting + "'";
  return result_of(here, arguments);
}

ReferenceTransformer reference_of(const Settings& settings) {
  const Workload workload = configuration_of({settings}).workload;
  return {workload, seeded_weights(*workload.weights_seed)};
}

struct PlainBeam {
  ReferenceTransformer model;
  Values logits;
  TokenIds tokens;
  double score = 0;
};

// Each beam has a model of its own, so no cache is ever reordered.
TokenIds plain_beam_search(const Settings& settings, std::size_t width, int steps) {
  std::vector<PlainBeam> beams{{reference_of(settings)}};
  for (const std::uint32_t token : kSearchPrompt) beams[0].logits = beams[0].model.step(token);
  for (int step = 0; step < steps; ++step) {
    std::vector<std::tuple<double, std::size_t, std::uint32_t>> all;
    for (std::size_t beam = 0; beam < beams.size(); ++beam) {
      const Values& logits = beams[beam].logits;
      double total = 0;
      for (const double logit : logits) total += std::exp(logit);
      for (std::uint32_t token = 0; token < logits.size(); ++token)
        all.emplace_back(beams[beam].score + logits[token] - std::log(total), beam, token);
    }
    std::sort(all.rbegin(), all.rend());
    all.resize(std::min(width, all.size()));
    std::vector<PlainBeam> next;
    for (const auto& [score, beam, token] : all) {
      PlainBeam& child = next.emplace_back(beams[beam]);
      child.logits = child.model.step(token);
      child.tokens.push_back(token);
      child.score = score;
    }
    beams.swap(next);
  }
  return beams[0].tokens;
}

TEST_CASE("beams find the text that a plain beam search finds") {
  const int width = GENERATE(2, 5);
  Settings settings =
      GENERATE(Settings{}, Settings{"model.vocab_size=5", "model.weights_seed=2"},
               Settings{"hardware.cores=3", "model.tensor_parallel=3", "hardware.sram.size_kb=8"},
               Settings{"decode.batch=2", "hardware.dma.engines=1", "prefill.required_layers=[1]"});
  settings.insert(settings.end(),
                  {"decode.max_new_tokens=8", "decode.beam_size=" + std::to_string(width)});
  CAPTURE(settings);
  const Json output = run(settings)["output"];
  const TokenIds expected = plain_beam_search(settings, width, 8);
  CHECK(output["token_ids"] == expected);
  if (output.contains("sequences")) CHECK(output["sequences"][1]["token_ids"] == expected);
}

TEST_CASE("a text that has ended competes by its mean log-probability") {
  constexpr std::uint32_t kStop = 9;
  BeamSearch search(2, 10, {kStop});
  search.advance({{0, 1, -0.9F}, {0, kStop, -1}, {0, 2, -2}});  // ends [stop] at -1
  // [1, stop] has the lower sum and the higher mean, -0.7. [1, 3] goes on at a mean of -0.8.
  const std::vector<Candidate> next =
      search.advance({{0, kStop, -0.5F}, {0, 3, -0.7F}, {0, 4, -1}, {1, 5, -1}});
  CHECK_FALSE(search.is_over());
  CHECK((next[0].token == 3 && next[1].token == 4 && next[1].beam == 0));
  search.advance({{0, 6, -2}, {1, 7, -2}});  // a mean of -1.2 beats neither
  CHECK(search.is_over());
  CHECK(search.best() == TokenIds{1, kStop});
}

double sum_over(const Json& result, const std::string& name, const char* figure) {
  double sum = 0;
  for (const Json& op : result["phases"]["decode"]["operators"])
    sum += op["name"] == name ? op[figure].get<double>() : 0;
  return sum;
}

TEST_CASE("beams are charged the host's ranking and the copies of their caches") {
  const Settings settings{"decode.beam_size=4", "model.weights_seed=null"};
  const Json result = run(settings);
  // Three beams read and write 3, 4 and 5 positions of 2 layers' keys and values, 32 wide.
  CHECK(sum_over(result, "reorder_cache", "dram_bytes") == 3 * 2 * (3 + 4 + 5) * 2 * 2 * 32 * 4);
  const Json slower = run(settings, "--prompt-ids 3,1,4 --set hardware.host.candidate_ns=10100");
  // One beam and then twice four offer 12 candidates each. DRAM refresh moves a little.
  const double more_ms = (1 + 4 + 4) * 12 * 0.01;
  CHECK(slower["total_ms"].get<double>() - result["total_ms"].get<double>() ==
        Approx(more_ms).epsilon(0.01));
  CHECK(sum_over(slower, "rank_beams", "time_ms") - sum_over(result, "rank_beams", "time_ms") ==
        Approx(more_ms).epsilon(0.01));
}

TEST_CASE("a subset gives its own tokens' logits, and reads only their rows") {
  const auto [subset, tokens] = GENERATE(table<std::string, TokenIds>(
      {{"5", {0, 1, 2, 3, 4, 77}}, {"[150,9,31,9,199]", {9, 31, 77, 150, 199}}}));
  const Settings settings{"decode.vocab_subset=" + subset, "decode.eos_token=77",
                          GENERATE("model.tied_embeddings=true", "model.tied_embeddings=false")};
  const Json result = run(settings, "--prompt-ids 3,1,4 --top-k 200");
  const Json& output = result["output"];
  ReferenceTransformer reference = reference_of(settings);
  Values expected;
  for (const std::uint32_t token : kSearchPrompt) expected = reference.step(token);
  for (std::size_t step = 0; step < 3; ++step) {
    TokenIds seen;
    for (const Json& entry : output["top_logits"][step]) {
      seen.push_back(entry["id"]);
      CHECK(entry["logit"].get<double>() == Approx(expected[seen.back()]).margin(1e-4));
    }
    CHECK(output["token_ids"][step] == seen.at(0));
    expected = reference.step(seen[0]);
    std::sort(seen.begin(), seen.end());
    CHECK(seen == tokens);
  }
  // For each step: the rows, the norm's gains, and the logits.
  CHECK(sum_over(result, "lm_head", "dram_bytes") <= 3 * 4 * (tokens.size() * (64 + 1) + 64));
}

}  // namespace
}  // namespace vp_npu::test

// Speculative decoding: the same tokens as without a draft, and what it gains.
#include <cmath>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <numeric>

#include "tests/system/any_trial.hpp"
#include "tests/system/small_model.hpp"
#include "tests/system/small_whisper.hpp"

namespace vp_npu::test {
namespace {

using Json = nlohmann::json;

// With the main model's seed and width, a draft is that model's first layers, and often agrees.
std::string draft_of(int layers, int ffn_dim = 176) {
  return fmt::format(
      R"( --set 'draft={{"num_layers": {}, "hidden_dim": 64, "num_heads": 4, "num_kv_heads": 2, "ffn_dim": {}}}')",
      layers, ffn_dim);
}

const std::string kExact =
    "--workload tiny --check --trace none --set model.activation_precision=fp32 "
    "--set decode.max_new_tokens=24";
const std::string kTiming = "--workload tiny --trace none --set model.weights_seed=null";

TEST_CASE("speculative decoding gives the tokens of plain decoding") {
  const Workspace here;
  const std::string run =
      kExact +
      GENERATE(as<std::string>(), "",
               " --set decode.sampling.temperature=0.5 --set decode.sampling.top_k=20",
               " --set hardware.cores=3 --set model.tensor_parallel=true"
               " --set hardware.sram.size_kb=16 --set hardware.weight_cache.size_kb=32",
               " --set prefill.attention.mode=sliding_window --set prefill.attention.window=5"
               " --set decode.vocab_subset=90 --set model.lora.rank=1",
               " --set model.num_experts=4 --set model.experts_per_token=2");
  CAPTURE(run);
  const Json plain = result_of(here, run)["output"];
  for (const char* tokens : {"1", "3", "30"}) {
    CHECK(result_of(here, run + draft_of(1) +
                              " --set decode.speculative.tokens=" + tokens)["output"] == plain);
  }
}

TEST_CASE("a draft that is the model itself is always accepted, and a worse one sometimes") {
  const Workspace here;
  const std::string run = kExact + " --set decode.speculative.tokens=3";
  const Json twin = result_of(here, run + draft_of(2))["speculation"];
  CHECK(twin["acceptance_rate"] == 1);
  CHECK(twin["passes"] == 24 / 4);
  CHECK(twin["decode_speedup"] < 1);
  const Json worse = result_of(here, run + draft_of(1))["speculation"];
  CHECK(worse["accepted"] > 0);
  CHECK(worse["acceptance_rate"] < 1);
  CHECK(worse["accepted"].get<int>() + worse["passes"].get<int>() == 24);
}

TEST_CASE("a stop token among the proposals ends the text") {
  const Workspace here;
  const Json tokens = result_of(here, kExact)["output"]["token_ids"];
  const std::string run = kExact + " --set decode.loop_mode=until_eos --set decode.eos_token=" +
                          tokens[GENERATE(0, 2, 4, 5)].dump();
  const Json plain = result_of(here, run)["output"];
  CHECK(plain["ended_by"] == "eos");
  CHECK(result_of(here, run + draft_of(2))["output"] == plain);
}

TEST_CASE("a timing run accepts at the given rate, and its figures add up") {
  const Workspace here;
  const double rate = GENERATE(0.0, 0.5, 0.8, 1.0);
  const std::string run = kTiming + " --set decode.max_new_tokens=400";
  const Json result =
      result_of(here, fmt::format("{}{} --check --set decode.speculative.acceptance_rate={}", run,
                                  draft_of(1, 32), rate));
  const Json& report = result["speculation"];
  const double expected = rate == 1 ? 5 : (1 - std::pow(rate, 5)) / (1 - rate);
  CHECK(std::abs(report["tokens_per_pass"].get<double>() / expected - 1) < 0.02);
  CHECK(std::abs(report["acceptance_rate"].get<double>() - rate) < 0.02);

  const Json& decode = result["phases"]["decode"];
  const std::vector<double> steps = decode["token_ms"];
  CHECK(steps.size() == 400);
  CHECK(
      std::abs(std::accumulate(steps.begin(), steps.end(), 0.0) / decode["time_ms"].get<double>() -
               1) < 1e-9);
  const Json plain = result_of(here, run);
  CHECK(std::abs(report["plain_decode_ms"].get<double>() /
                     plain["phases"]["decode"]["time_ms"].get<double>() -
                 1) < 0.01);
  CHECK(std::abs(report["plain_total_ms"].get<double>() / plain["total_ms"].get<double>() - 1) <
        0.01);
}

TEST_CASE("one pass verifies all proposals, and reads the weights once") {
  const Workspace here;
  const std::string run = kTiming + " --set decode.max_new_tokens=10";
  const auto down_proj = [&](const std::string& more) {
    const Json result = result_of(here, run + more);
    for (const Json& op : result["phases"]["decode"]["operators"]) {
      if (op["name"] == "down_proj") return op;
    }
    return Json();
  };
  const Json plain = down_proj("");
  const Json verified = down_proj(draft_of(1) + " --set decode.speculative.acceptance_rate=1");
  CHECK(verified["macs"] == plain["macs"]);
  CHECK(5 * verified["dram_bytes"].get<std::int64_t>() == plain["dram_bytes"]);
}

TEST_CASE("Whisper with a draft writes the same transcript, window after window") {
  const SmallWhisper whisper({"decode.max_new_tokens=9"});
  whisper.write_wav("a.wav", sound(kWindowSamples + 2000));
  const ModelShape model = whisper.workload().model;
  const Json result = whisper.run(fmt::format(
      R"(--audio a.wav --set 'draft={{"num_layers": 1, "encoder_layers": 1, "hidden_dim": {}, "num_heads": {}, "ffn_dim": {}}}')",
      model.hidden_dim, model.heads, model.ffn_dim));
  CHECK(result["output"] == whisper.run("--audio a.wav")["output"]);
  CHECK(result["speculation"]["proposed"] > 0);
}

TEST_CASE("the traces show the passes that verify, or the draft's steps on request") {
  const Workspace here;
  const std::string run = "vp_npu --json --workload tiny" + draft_of(1);
  CHECK(contains(here.shell(run).out, "commands of verify chunk 0 layer 0"));
  CHECK(contains(here.shell(run + " --trace-window phase=draft_decode,token=1").out,
                 "commands of draft_decode token 1"));
}

TEST_CASE("compiled streams bring their draft along") {
  const Workspace here;
  const std::string both = "--workload tiny" + draft_of(1);
  result_of(here, "compile --out c " + both);
  const Json direct = result_of(here, both);
  const Json stored = result_of(here, "exec c --out e");
  for (const char* part : {"output", "speculation", "total_ms"})
    CHECK(stored[part] == direct[part]);
  CHECK(contains(here.shell("vp_npu exec c --set draft.num_layers=2").err,
                 "draft.num_layers = 2: the streams were compiled for another value"));
}

TEST_CASE("a draft that does not suit the model is refused, with the place named") {
  const Workspace here;
  write_model(here);
  here.shell("cp -r m other");
  here.write(
      "other/tokenizer.json",
      R"({"model": {"type": "BPE", "vocab": {"b": 0, "a": 1, "c": 2, "d": 3, "e": 4}, "merges": []}})");
  const std::string tiny = "--workload tiny" + draft_of(1);
  const auto [arguments, message] = GENERATE_COPY(table<std::string, std::string>(
      {{tiny + " --set draft.vocab_size=99",
        "draft.vocab_size = 99: the draft has another vocabulary"},
       {"--workload tiny --draft m",
        "config.json: vocab_size = 5: the draft has another vocabulary"},
       {"--model m --draft other --prompt ab",
        "other: the draft has another vocabulary: it spells token 0"},
       {"--model m --draft m/config.json --prompt ab", "the draft has none"},
       {tiny + " --set draft.architecture=whisper", "the draft takes another input"},
       {tiny + " --set draft.hiden_dim=3", "draft.hidden_dim"},
       {"--workload tiny --set draft.num_layers=1", "draft.hidden_dim: a required key is missing"},
       {"--workload tiny --set decode.speculative.tokens=2", "there is no draft model"},
       {tiny + " --set decode.batch=2", "does not go with decode.batch = 2"},
       {tiny + " --top-k 1", "--top-k: it follows single steps"}}));
  const Finished run = here.shell("vp_npu " + arguments);
  CAPTURE(arguments, run.err);
  CHECK(run.status == 2);
  CHECK(contains(run.err, message));
}

}  // namespace
}  // namespace vp_npu::test

// Cores, batches, the weight cache and fusion change the time, and never the tokens.
#include <nlohmann/json.hpp>

#include "tests/system/any_trial.hpp"
#include "tests/system/clean_run.hpp"
#include "tests/system/small_model.hpp"

namespace vp_npu::test {
namespace {

constexpr std::int64_t kChunk = 5;

SettingList on_cores(int cores) {
  return {setting("hardware.cores", cores), "model.tensor_parallel=true"};
}

TEST_CASE("tokens are the same for every core count, batch and policy, up to the last slot") {
  const std::int64_t prompt = GENERATE(1, kChunk - 1, kChunk, kChunk + 1, 3 * kChunk + 2);
  const SettingList lengths{setting("prefill.max_seq_len", 3 * kChunk + 2),
                            setting("prefill.prompt_tokens", prompt),
                            setting("prefill.chunk_tokens", kChunk), "memory.context_len=20",
                            setting("decode.max_new_tokens", 20 - prompt)};
  const TrialResult plain = run_cleanly({lengths});
  CHECK(error_against_reference({lengths}, plain) < 1e-4);

  std::vector<SettingList> variants{
      {"decode.batch=3"},
      {"compiler.fusion=false"},
      {"constraints.prefill_tile_policy=min_energy", "constraints.decode_tile_policy=min_energy"},
      {"constraints.prefill_tile_policy=min_latency",
       "constraints.decode_tile_policy=max_throughput"},
      with(on_cores(3), {"decode.batch=4", "hardware.weight_cache.size_kb=100"})};
  for (const int cores : {2, 3, 4, 7, 16}) variants.push_back(on_cores(cores));
  for (const SettingList& variant : variants) {
    CAPTURE(prompt, variant);
    for (const auto& tokens : run_cleanly({with(lengths, variant)}).sequences)
      CHECK(tokens == plain.tokens);
  }
}

TEST_CASE("each prompt of a batch gets its own tokens, and stops at its own end") {
  const SettingList common = with(on_cores(GENERATE(1, 3)), {"decode.max_new_tokens=6"});
  const std::vector<std::int64_t> lengths{13, 2, 9};
  const auto alone = [&](const SettingList& settings, std::int64_t length) {
    return run_cleanly({settings, true, 0, {}, length}).tokens;
  };
  const std::uint32_t stop = alone(common, lengths[1])[1];
  const std::vector<SettingList> variants{
      {},
      {"decode.sampling.top_k=20", "compiler.fusion=false"},
      {"decode.loop_mode=until_eos", setting("decode.eos_token", stop)}};
  const SettingList settings = with(common, variants[GENERATE(0, 1, 2)]);

  const TrialResult batch = run_cleanly(
      {with(settings, {"decode.batch=3"}), true, 0, {}, lengths[0], {lengths[1], lengths[2]}});
  for (std::size_t index = 0; index < lengths.size(); ++index)
    CHECK(batch.sequences.at(index) == alone(settings, lengths[index]));
}

// Weights of 2 x (256 x 768 + 256 x 256 + 3 x 256 x 1024) bytes in the layers.
const SettingList kLarger{"model.hidden_dim=256",
                          "model.ffn_dim=1024",
                          "model.num_kv_heads=4",
                          "model.weight_precision=int8",
                          "model.activation_precision=fp16",
                          "decode.max_new_tokens=8"};
constexpr double kLayerWeights = 2.0 * 256 * (768 + 256 + 3 * 1024);

TrialResult timed(const SettingList& settings) {
  return run_cleanly({with(kLarger, settings), false});
}

TEST_CASE("a batch reads the weights once a step") {
  const double one = timed({}).dram_read_bytes[1];
  const double four = timed({"decode.batch=4"}).dram_read_bytes[1];
  const double caches = 2.0 * 2 * 256 * 2 * (8 * 13 + 8 * 9 / 2.0);
  CHECK(four - one > 3 * caches);
  CHECK(four - one < 3 * caches + 0.01 * one);
}

TEST_CASE("activations that fit no core's SRAM spread over all, with the same values") {
  const Workspace here;
  const std::string tiny =
      "--workload tiny --set model.activation_precision=fp32 --set prefill.max_seq_len=301"
      " --set prefill.prompt_tokens=301 --set prefill.chunk_tokens=301 --set compiler.fusion=true";
  std::string cores;
  for (const char* key : {"cores=4", "sram.size_kb=128", "dram.channels=1"})
    cores += std::string(" --set hardware.") + key;
  const nlohmann::json result = result_of(here, tiny + cores + " --check --dump all --out spread");
  CHECK(contains(here.read("spread/memory_map.json"), R"("rows_per_core": 76)"));
  // Only keys and values leave the chip, and the logits: 2 layers of 2 heads of 16.
  CHECK(result["phases"]["prefill"]["dram_write_bytes"] < 301 * 2 * 2 * 2 * 16 * 4 + 2000);
  result_of(here, tiny + " --dump all --out alone");
  CHECK(here.shell("vp_npu compare spread/dump alone/dump --tolerance 1e-5").status == 0);
  REQUIRE(here.shell("vp_npu compile --out built " + tiny + cores).status == 0);
  for (const char* prompt : {" --set prefill.prompt_tokens=1", " --set prefill.prompt_tokens=77"}) {
    CHECK(result_of(here, std::string("exec built --check") + prompt)["output"] ==
          result_of(here, tiny + prompt)["output"]);
  }
}

TEST_CASE("the weight cache saves decode all but one reading of what it holds") {
  const TrialResult without = timed({});
  const TrialResult half = timed({"hardware.weight_cache.size_kb=1024"});
  const double saved = without.dram_read_bytes[1] - half.dram_read_bytes[1];
  CHECK(saved <= 7 * 1024 * 1024);
  CHECK(saved > 0.7 * 7 * 1024 * 1024);
  CHECK(half.phase_ps[1] < without.phase_ps[1]);
  CHECK(timed({"hardware.weight_cache.size_kb=4096"}).dram_read_bytes[1] < 1.3 * kLayerWeights);
}

TEST_CASE("the weight cache saves a prefill from reading weights again") {
  const SettingList tight{"prefill.max_seq_len=256", "hardware.sram.size_kb=32",
                          "hardware.dram.channels=1"};
  const TrialResult without = timed(tight);
  const TrialResult cached = timed(with(tight, {"hardware.weight_cache.size_kb=1024"}));
  CHECK(cached.dram_read_bytes[0] < 0.6 * without.dram_read_bytes[0]);
  CHECK(cached.phase_ps[0] < without.phase_ps[0]);
}

TEST_CASE("fusion and more cores shorten a prefill") {
  const SettingList slow{"prefill.max_seq_len=256", "hardware.mac.rows=16", "hardware.mac.cols=16"};
  const double one = timed(slow).phase_ps[0];
  CHECK(one / timed(with(slow, {"hardware.cores=4"})).phase_ps[0] > 3.4);
  CHECK(timed(with(slow, {"hardware.cores=4", "model.tensor_parallel=false"})).phase_ps[0] == one);
  CHECK(timed(with(slow, {"compiler.fusion=false"})).phase_ps[0] > one);
}

TEST_CASE("the three policies trade time against DRAM traffic") {
  const auto under = [](const char* policy) {
    return timed({"prefill.max_seq_len=600", "hardware.sram.size_kb=96", "model.hidden_dim=1024",
                  "decode.max_new_tokens=0", setting("constraints.prefill_tile_policy", policy)});
  };
  const TrialResult latency = under("min_latency");
  const TrialResult throughput = under("max_throughput");
  const TrialResult energy = under("min_energy");
  CHECK(latency.phase_ps[0] < energy.phase_ps[0]);
  CHECK(energy.dram_read_bytes[0] < throughput.dram_read_bytes[0]);
  CHECK(throughput.dram_read_bytes[0] < latency.dram_read_bytes[0]);
}

TEST_CASE("only the required layers run, each with its own weights and window") {
  const Trial trial{{"model.num_layers=7", "model.architecture=gemma2",
                     "prefill.attention.window=4",
                     setting("prefill.required_layers", GENERATE("3", "[1]", "[0, 3, 4, 6]"))}};
  CHECK(error_against_reference(trial, run_cleanly(trial)) < 1e-4);
}

TEST_CASE("a prefill that keeps no cache gives the same logits") {
  const Trial trial{
      with(on_cores(GENERATE(1, 2)), {"prefill.kv_cache_write=false", "decode.max_new_tokens=0"})};
  CHECK(error_against_reference(trial, run_cleanly(trial)) < 1e-4);
}

TEST_CASE("decode reads the cache in whole blocks of the stride") {
  const auto bytes = [](const char* stride) {
    return run_cleanly(
               {{"decode.max_new_tokens=1", setting("decode.kv_read_stride_bytes", stride)}, false})
        .dram_read_bytes[1];
  };
  // 14 positions of 64 bytes become two blocks of 10, for keys and values of 2 heads in 2 layers.
  CHECK(bytes("640") - bytes("null") == (20 - 14) * 64 * 2 * 2 * 2);
}

TEST_CASE("what cannot run is refused with its limit") {
  const auto [settings, message] = GENERATE(table<SettingList, std::string>(
      {{{"hardware.cores=2", "model.tensor_parallel=3"}, "lower it to 2"},
       {{"memory.context_len=15"}, "raise it to 16"},
       {{"prefill.required_layers=[2]"}, "from 0 to 1"},
       {{"prefill.required_layers=[1, 0]"}, "rising"},
       {{"prefill.kv_cache_write=false"}, "decode needs the cache"},
       {{"decode.kv_read_stride_bytes=63"}, "takes 64 bytes"}}));
  CHECK(contains(run_trial({settings}).error, message));
}

}  // namespace
}  // namespace vp_npu::test

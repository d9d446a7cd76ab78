// Mixtures of experts, and the matmuls of LoRA adapters.
#include <cmath>
#include <nlohmann/json.hpp>

#include "tests/system/any_trial.hpp"
#include "tests/system/clean_run.hpp"
#include "tests/system/small_model.hpp"

namespace vp_npu::test {
namespace {

using Json = nlohmann::json;

// Coarser activations would tip close choices the other way, unless every expert is chosen.
SettingList any_experts(bool chooses_all) {
  const std::int64_t experts = pick(2, chooses_all ? 4 : 9);
  SettingList settings{setting("model.num_experts", experts),
                       setting("model.experts_per_token", chooses_all ? experts : pick(1, experts)),
                       setting("model.normalize_expert_weights", pick(0, 1) == 1),
                       setting("model.ffn_dim", 8 * pick(1, 20)),
                       setting("model.biases", pick_one<std::string>({"none", "attention"}))};
  if (!chooses_all)
    settings.insert(settings.end(),
                    {"model.activation_precision=fp32", "model.kv_cache_dtype=fp32"});
  return settings;
}

SettingList any_elsewhere() {
  return pick_one<SettingList>(
      {{}, {}, {}, {"model.gpu_layers=1"}, {"model.placement.down_proj=host"}});
}

void check_values(Trial trial) {
  if (pick(0, 2) == 0) trial.prompt_tokens = pick(1, configuration_of(trial).workload.max_seq_len);
  trial.delay_seed = pick(0, 1) * pick(1, 1000);
  const TrialResult result = run_trial(trial);
  RC_ASSERT(result.error == std::string());
  RC_ASSERT(result.hazards == SettingList());
  RC_ASSERT(error_against_reference(trial, result) < tolerance_of(trial));
}

TEST_CASE("any mixture of experts on any hardware gives the right values") {
  check_property(50, [] {
    check_values(any_trial({any_options(), any_experts(false), any_elsewhere()}));
  });
}

TEST_CASE("experts give the right values with integer activations") {
  check_property(12, [] { check_values(any_trial({any_integer_formats(), any_experts(true)})); });
}

TEST_CASE("experts run in a pipeline") {
  const SettingList experts{"model.num_experts=5", "model.experts_per_token=2", "decode.batch=4"};
  Trial staged{experts};
  staged.settings.insert(staged.settings.end(), {"hardware.cores=4", "model.pipeline_stages=2"});
  Trial plain{experts};
  plain.further_prompts = staged.further_prompts = {3, 7, 11};
  CHECK(run_cleanly(staged).sequences == run_cleanly(plain).sequences);
}

TEST_CASE("any adapter on any hardware gives the right values") {
  check_property(30, [] {
    const auto targets =
        pick_one<std::string>({"all", "all", R"(["q","v"])", R"(["k","down"])", R"(["o","up"])"});
    check_values(any_trial(
        {any_options(),
         any_elsewhere(),
         {setting("model.lora.rank", pick(1, 20)), setting("model.lora.targets", targets)}}));
  });
}

// fp32, hidden 64, FFN 176, two layers.
constexpr std::int64_t kExpertMacs = std::int64_t{3} * 64 * 176;

TrialResult timing_of(std::int64_t experts, std::int64_t chosen, SettingList more = {}) {
  more.insert(more.end(),
              {setting("model.num_experts", experts), setting("model.experts_per_token", chosen)});
  return run_cleanly({more, /*moves_data=*/false});
}

TEST_CASE("decode reads the chosen experts, and not the others") {
  const auto step_bytes = [](std::int64_t experts, std::int64_t chosen) {
    return static_cast<double>(timing_of(experts, chosen).dram_read_bytes[1]) / 3;
  };
  const double router_row = 2 * 4 * 64;
  CHECK(step_bytes(64, 2) - step_bytes(4, 2) == 60 * router_row);
  CHECK(std::abs((step_bytes(64, 5) - step_bytes(64, 2)) / (2 * 3 * 4 * kExpertMacs) - 1) < 0.01);
}

TEST_CASE("a prefill with experts reports no decode steps") {
  const Workspace here;
  const Json phases = result_of(
      here, "--workload tiny --set model.num_experts=4 --set model.experts_per_token=2")["phases"];
  CHECK(!phases["prefill"].contains("token_ms"));
  CHECK(phases["decode"]["token_ms"].size() == phases["decode"]["tokens"]);
}

TEST_CASE("each token is multiplied by its own experts alone") {
  CHECK(timing_of(16, 5).macs[0] - timing_of(16, 2).macs[0] == 2 * 13 * 3 * kExpertMacs);
}

TEST_CASE("seeded routing touches as many experts as independent choices would") {
  const std::string batch = "decode.batch=8";
  const std::string steps = "decode.max_new_tokens=40";
  const double more_bytes =
      static_cast<double>(timing_of(32, 4, {batch, steps}).dram_read_bytes[1] -
                          timing_of(4, 4, {batch, steps}).dram_read_bytes[1]);
  const double touched = 4 + (more_bytes / (2 * 40) - 28 * 4 * 64) / (4 * kExpertMacs);
  CHECK(std::abs(touched / (32 * (1 - std::pow(1 - 4.0 / 32, 8))) - 1) < 0.03);
}

TEST_CASE("an adapter's matmuls are counted and take time") {
  const TrialResult plain = run_cleanly({{}, /*moves_data=*/false});
  const TrialResult adapted = run_cleanly(
      {{"model.lora.rank=8", R"(model.lora.targets=["q","v","down"])"}, /*moves_data=*/false});
  CHECK(adapted.macs[1] - plain.macs[1] == 3 * 2 * 8 * ((64 + 64) + (64 + 32) + (176 + 64)));
  CHECK(adapted.phase_ps[1] > plain.phase_ps[1]);
}

TEST_CASE("room for an adapter changes no token of a checkpoint") {
  const Workspace here;
  write_model(here);
  const std::string run = "--model m --prompt abc --top-k 3 --set model.activation_precision=fp32";
  CHECK(result_of(here, run + " --set model.lora.rank=4")["output"]["token_ids"] ==
        result_of(here, run)["output"]["token_ids"]);
}

TEST_CASE("an unrolled layer has the tiles of the seeded experts") {
  const Workspace here;
  result_of(here,
            "compile --workload tiny --unroll layer=1 --out o --set model.num_experts=8 "
            "--set model.experts_per_token=3");
  int products = 0;
  const Json timeline = here.json("o/static_timeline.json");
  for (const Json& tile : timeline["decode_unrolled_tile_dag"])
    products += tile["op"] == "expert_down_proj" && tile["opcode"] == "MATMUL" ? 1 : 0;
  CHECK(products >= 3);
  CHECK(products % 3 == 0);
}

TEST_CASE("experts and adapters that cannot be are refused with their key") {
  const auto [settings, message] = GENERATE(table<SettingList, std::string>(
      {{{"model.num_experts=4"}, "it needs model.experts_per_token"},
       {{"model.experts_per_token=2"}, "it needs model.num_experts"},
       {{"model.num_experts=4", "model.experts_per_token=5"},
        "experts_per_token = 5: there are only"},
       {{"model.num_experts=4", "model.experts_per_token=2", "model.biases=all"}, "have no biases"},
       {{"model.num_experts=4", "model.experts_per_token=2", "model.lora.rank=2",
         R"(model.lora.targets=["up"])"},
        "out of q, k, v or o"},
       {{"model.lora.rank=2", "model.lora.targets=q_proj"}, "model.lora.targets"}}));
  CHECK(contains(run_trial({settings}).error, message));
}

}  // namespace
}  // namespace vp_npu::test

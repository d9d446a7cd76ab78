// The values that the simulated NPU computes, and what they may not depend on.
#include <algorithm>

#include "tests/system/any_trial.hpp"

namespace vp_npu::test {
namespace {

TEST_CASE("logits and tokens match a plain transformer in every precision") {
  const SettingList weights = GENERATE(
      SettingList{"model.weight_precision=fp32"}, SettingList{"model.weight_precision=fp16"},
      SettingList{"model.weight_precision=bf16"}, SettingList{"model.weight_precision=int8"},
      SettingList{"model.weight_precision=int8", "memory.weight_compression=int4_pack",
                  "model.weight_group_size=32"});
  Trial trial{weights};
  trial.settings.push_back(setting("model.activation_precision", GENERATE("fp32", "fp16", "bf16")));
  CAPTURE(trial.settings);
  const TrialResult result = run_trial(trial);
  REQUIRE(result.error.empty());
  CHECK(result.hazards.empty());
  CHECK(error_against_reference(trial, result) < tolerance_of(trial));
}

TEST_CASE("the reference tells rounded weights from exact ones") {
  const TrialResult int8 = run_trial({{"model.weight_precision=int8"}});
  CHECK(error_against_reference({}, int8) > 1e-3);
  CHECK(error_against_reference({}, int8) < 1e-1);
}

TEST_CASE("any shape on any hardware gives the right values, with no hazard or deadlock") {
  check_property(150, [] {
    Trial trial = any_trial();
    // Tiles are tuned for one prompt, and must be right for any shorter one.
    if (pick(0, 2) == 0)
      trial.prompt_tokens = pick(1, configuration_of(trial).workload.max_seq_len);
    const TrialResult result = run_trial(trial);
    RC_ASSERT(result.error == std::string());
    RC_ASSERT(result.hazards == SettingList());
    RC_ASSERT(error_against_reference(trial, result) < tolerance_of(trial));
  });
}

TEST_CASE("values stay right with any layers on the GPU, and with the KV cache in SRAM") {
  check_property(40, [] {
    Trial trial =
        any_trial({any_options(),
                   {setting("hardware.gpu.local_kb", pick(32, 200)),
                    setting("memory.kv_cache_location", pick_one<std::string>({"dram", "sram"}))}});
    const std::int64_t layers = configuration_of(trial).workload.model.layers;
    trial.settings.push_back(setting("model.gpu_layers", pick(0, layers)));
    const TrialResult result = run_trial(trial);
    RC_ASSERT(result.error == std::string());
    RC_ASSERT(result.hazards == SettingList());
    RC_ASSERT(error_against_reference(trial, result) < tolerance_of(trial));
  });
}

TEST_CASE("cycle counts are equal with data on and off") {
  check_property(30, [] {
    Trial trial = any_trial();
    const TrialResult functional = run_trial(trial);
    trial.moves_data = false;
    const TrialResult timing = run_trial(trial);
    RC_ASSERT(functional.error + timing.error == std::string());
    RC_ASSERT(timing.hazards == SettingList());
    RC_ASSERT(functional.phase_ps == timing.phase_ps);
  });
}

TEST_CASE("running ahead of the kernel gives the times of a thread per engine") {
  check_property(60, [] {
    Trial trial = any_trial();
    trial.moves_data = false;
    const TrialResult ahead = run_trial(trial);
    trial.has_thread_per_engine = true;
    const TrialResult threaded = run_trial(trial);
    RC_ASSERT(ahead.error + threaded.error == std::string());
    RC_ASSERT(ahead.phase_ps == threaded.phase_ps);
  });
}

TEST_CASE("random delays on the engines change the time and not the values") {
  check_property(30, [] {
    Trial trial = any_trial();
    const TrialResult prompt = run_trial(trial);
    trial.delay_seed = pick(1, 1'000'000);
    const TrialResult late = run_trial(trial);
    RC_ASSERT(prompt.error + late.error == std::string());
    RC_ASSERT(late.phase_ps != prompt.phase_ps);
    RC_ASSERT(late.logits == prompt.logits);
    RC_ASSERT(late.tokens == prompt.tokens);
  });
}

// Removes the decode stream's wait number `index`.
std::function<void(Stream&)> drop_wait(std::size_t index) {
  return [index](Stream& stream) {
    if (stream.entries[0].name != "decode") return;
    std::size_t left = index;
    for (Instruction& instruction : stream.entries[0].sections[0].instructions) {
      if (left < instruction.waits.size()) {
        instruction.waits.erase(instruction.waits.begin() + left);
        return;
      }
      left -= instruction.waits.size();
    }
    throw std::out_of_range("no such wait");
  };
}

// With its token read too early, the embedding may fault.
bool is_noticed(const TrialResult& result) {
  return !result.hazards.empty() || contains(result.error, "faulted");
}

TEST_CASE("the check notices any dropped wait, and random delays show the harm of many") {
  const std::vector<std::vector<float>> sound = run_trial({}).logits;
  std::size_t waits = 0;
  std::size_t races = 0;
  std::size_t wrong_values = 0;
  for (;; ++waits) {
    const TrialResult result = run_trial({{}, true, 5, drop_wait(waits)});
    if (result.error == "no such wait") break;
    CAPTURE(waits);
    // Each way to sample has commands of its own, which run only if a request asks for it.
    bool noticed = is_noticed(result);
    for (const char* way :
         {"decode.sampling.seed=1", "decode.sampling.top_k=5", "decode.sampling.top_p=0.5"})
      noticed = noticed || is_noticed(run_trial({{way}, true, 5, drop_wait(waits)}));
    CHECK(noticed);
    races += std::any_of(result.hazards.begin(), result.hazards.end(),
                         [](const std::string& finding) { return contains(finding, " after "); });
    wrong_values += result.logits != sound;
  }
  CHECK(waits > 30);
  CHECK(races > waits / 4);
  CHECK(wrong_values > waits / 4);
}

}  // namespace
}  // namespace vp_npu::test

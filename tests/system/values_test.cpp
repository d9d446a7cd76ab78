// The values that the simulated NPU computes, and what they may not depend on.
#include <algorithm>
#include <fmt/format.h>

#include "tests/support/property.hpp"
#include "tests/system/trial.hpp"

namespace vp_npu::test {
namespace {

using Settings = std::vector<std::string>;

// Rounding to 11 or 8 digits at each of some twenty operators.
double tolerance_of(const Trial& trial) {
  const Precisions precisions = configuration_of(trial).workload.precisions;
  const auto uses = [&](DataType type) {
    return precisions.activations == type || precisions.kv_cache == type;
  };
  return uses(DataType::kBf16) ? 8e-2 : uses(DataType::kFp16) ? 1e-2 : 1e-4;
}

template <class Value>
std::string setting(const char* key, const Value& value) {
  return fmt::format("{}={}", key, value);
}

std::string one_of(const char* key, const Settings& choices) {
  return setting(key, pick_one(choices));
}

Settings any_model() {
  const std::int64_t kv_heads = pick(1, 3);
  const bool rotary = pick(0, 3) != 0;
  return {
      setting("model.num_layers", pick(1, 3)),
      setting("model.hidden_dim", pick(9, 300)),
      setting("model.num_kv_heads", kv_heads),
      setting("model.num_heads", kv_heads * pick(1, 5)),
      setting("model.rotary_embedding", rotary),
      setting("model.head_dim", pick(1, 25) * (rotary ? 2 : 1)),
      setting("model.ffn_dim", pick(1, 400)),
      setting("model.vocab_size", pick(2, 700)),
      setting("model.tied_embeddings", pick(0, 1) == 1),
      setting("prefill.max_seq_len", pick(0, 4) == 0 ? 1 : pick(2, 70)),
      setting("prefill.chunk_tokens", pick(0, 1) * pick(1, 30)),
      setting("decode.max_new_tokens", pick(0, 3)),
      one_of("constraints.prefill_tile_policy", {"max_throughput", "min_latency", "min_energy"}),
      one_of("constraints.decode_tile_policy", {"max_throughput", "min_latency", "min_energy"})};
}

Settings any_precisions() {
  const auto weights = pick_one<std::string>({"int4", "int8", "fp16", "bf16", "fp32"});
  Settings settings{setting("model.weight_precision", weights),
                    one_of("model.lm_head_precision", {"null", "null", "int4", "int8", "fp16"}),
                    one_of("model.activation_precision", {"fp32", "fp32", "fp16", "bf16"}),
                    one_of("model.kv_cache_dtype", {"null", "null", "fp32", "fp16"})};
  if (weights == "int8")
    settings.push_back(one_of("memory.weight_compression", {"none", "int4_pack"}));
  if (weights[0] == 'i')
    settings.push_back(one_of("model.weight_group_size", {"0", "7", "32", "48", "128"}));
  return settings;
}

Settings any_hardware() {
  return {one_of("hardware.sram.size_kb", {"16", "16", "24", "40", "64", "128", "512", "8192"}),
          one_of("hardware.sram.banks", {"1", "4", "8"}),
          setting("hardware.dma.engines", pick(1, 4)),
          one_of("hardware.mac.rows", {"4", "12", "32", "64", "128"}),
          one_of("hardware.mac.cols", {"4", "10", "16", "64", "256"}),
          one_of("hardware.mac.dataflow", {"ws", "os"}),
          one_of("hardware.command_processor.queue_depth", {"1", "2", "16"})};
}

Trial any_trial() {
  Trial trial;
  for (const Settings& part : {any_model(), any_precisions(), any_hardware()}) {
    trial.settings.insert(trial.settings.end(), part.begin(), part.end());
  }
  RC_LOG() << fmt::format("--set {}", fmt::join(trial.settings, " --set "));
  return trial;
}

TEST_CASE("logits and tokens match a plain transformer in every precision") {
  const Settings weights =
      GENERATE(Settings{"model.weight_precision=fp32"}, Settings{"model.weight_precision=fp16"},
               Settings{"model.weight_precision=bf16"}, Settings{"model.weight_precision=int8"},
               Settings{"model.weight_precision=int8", "memory.weight_compression=int4_pack",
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
    RC_ASSERT(result.hazards == Settings());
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
    RC_ASSERT(timing.hazards == Settings());
    RC_ASSERT(functional.phase_ps == timing.phase_ps);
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

TEST_CASE("the check notices any dropped wait, and random delays show the harm of many") {
  const std::vector<std::vector<float>> sound = run_trial({}).logits;
  std::size_t waits = 0;
  std::size_t races = 0;
  std::size_t wrong_values = 0;
  for (;; ++waits) {
    const TrialResult result = run_trial({{}, true, 5, drop_wait(waits)});
    if (result.error == "no such wait") break;
    CAPTURE(waits);
    // With its token read too early, the embedding may fault.
    CHECK((!result.hazards.empty() || contains(result.error, "faulted")));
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

// The transformer builder's options and the integer formats, against the plain transformer.
#include <fmt/format.h>

#include "tests/system/any_trial.hpp"

namespace vp_npu::test {
namespace {

void require_right_values(const Trial& trial) {
  const TrialResult result = run_trial(trial);
  RC_ASSERT(result.error == std::string());
  RC_ASSERT(result.hazards == SettingList());
  RC_ASSERT(error_against_reference(trial, result) < tolerance_of(trial));
}

TEST_CASE("each family gives the plain transformer's values") {
  const char* family = GENERATE("qwen2", "qwen3", "phi3", "gemma2", "gemma3", "gpt2");
  const Trial trial{{setting("model.architecture", family), "prefill.attention.window=5",
                     "prefill.attention.full_every=2"}};
  CAPTURE(family);
  const TrialResult result = run_trial(trial);
  REQUIRE(result.error.empty());
  CHECK(result.hazards.empty());
  CHECK(error_against_reference(trial, result) < 1e-4);
}

TEST_CASE("each option of the transformer changes its values") {
  const SettingList option =
      GENERATE(SettingList{"model.norm=layer"}, SettingList{"model.qk_norm=true"},
               SettingList{"model.post_norms=true"}, SettingList{"model.activation=geglu"},
               SettingList{"model.biases=qkv"}, SettingList{"model.biases=ffn"},
               SettingList{"model.learned_positions=true"}, SettingList{"model.rotary_dim=8"},
               SettingList{"model.embedding_scale=3"}, SettingList{"model.attention_scale=1"},
               SettingList{"model.attention_softcap=0.5"}, SettingList{"model.logit_softcap=2"},
               SettingList{"model.rope_scaling.attention_factor=2"},
               SettingList{"model.rope_scaling.type=per_frequency"},
               SettingList{"model.rope_scaling.type=linear", "model.rope_scaling.factor=4"},
               SettingList{"prefill.attention.mode=sliding_window", "prefill.attention.window=4"});
  CAPTURE(option);
  const TrialResult result = run_trial({option});
  CHECK(error_against_reference({option}, result) < 1e-4);
  CHECK(error_against_reference({}, result) > 1e-3);
}

TEST_CASE("any options in any shape on any hardware give the right values") {
  check_property(120, [] { require_right_values(any_trial({any_options()})); });
}

TEST_CASE("integer activations and caches stay close to the exact values") {
  check_property(80, [] { require_right_values(any_trial({any_integer_formats()})); });
}

TEST_CASE("options and integer formats take equal cycles with data on and off") {
  check_property(30, [] {
    Trial trial = any_trial({any_options(), any_integer_formats(), any_sampling()});
    const TrialResult functional = run_trial(trial);
    trial.moves_data = false;
    const TrialResult timing = run_trial(trial);
    RC_ASSERT(functional.error + timing.error == std::string());
    RC_ASSERT(functional.hazards == SettingList());
    RC_ASSERT(functional.phase_ps == timing.phase_ps);
  });
}

TEST_CASE("each integer format costs the accuracy that its bits allow") {
  const auto error = [](const SettingList& settings) {
    return error_against_reference({}, run_trial({settings}));
  };
  const double int8 = error({"model.activation_precision=int8", "model.kv_cache_dtype=fp16"});
  const double int16 = error({"model.activation_precision=int16"});
  CHECK(int8 > 3 * int16);
  CHECK(int8 < 3e-2);
  CHECK(error({"model.kv_cache_dtype=int8"}) > 1e-4);
  CHECK(error({"model.kv_cache_dtype=int8", "model.kv_zero_points=true"}) < 1e-2);
}

TEST_CASE("decode reads the cache's scales and zero points, and only its window") {
  const auto bytes = [](SettingList settings) {
    settings.emplace_back("decode.max_new_tokens=1");
    return run_trial({settings, false}).dram_read_bytes.at(1);
  };
  constexpr std::int64_t kRows = std::int64_t{2} * 2 * 2;  // layers, keys and values, heads
  constexpr std::int64_t kPositions = 14;
  constexpr std::int64_t kFp32Row = std::int64_t{16} * 4;
  const std::int64_t fp32 = bytes({});
  CHECK(fp32 - bytes({"model.kv_cache_dtype=int8"}) == kRows * kPositions * (kFp32Row - 16 - 2));
  CHECK(fp32 - bytes({"model.kv_cache_dtype=int8", "model.kv_zero_points=true"}) ==
        kRows * kPositions * (kFp32Row - 16 - 4));
  CHECK(fp32 - bytes({"prefill.attention.mode=sliding_window", "prefill.attention.window=3"}) ==
        kRows * (kPositions - 3) * kFp32Row);
}

}  // namespace
}  // namespace vp_npu::test

// The smart_mask layout changes the time and the bytes, and never the tokens.
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "tests/system/any_trial.hpp"
#include "tests/system/clean_run.hpp"
#include "tests/system/small_model.hpp"

namespace vp_npu::test {
namespace {

using Json = nlohmann::json;

constexpr std::int64_t kMaskChunk = 5;
const std::string kSmartMask = "memory.kv_cache_layout=smart_mask";

Trial any_smart_mask_trial(std::vector<SettingList> more) {
  more.push_back({kSmartMask, "decode.kv_read_stride_bytes=null"});
  Trial trial = any_trial(more);
  const Workload workload = configuration_of(trial).workload;
  const auto spare = pick_one<std::int64_t>({0, 1, pick(2, 300)});
  trial.settings.push_back(setting("memory.context_len", workload.context_len + spare));
  if (pick(0, 1) == 0) trial.prompt_tokens = pick(1, workload.max_seq_len);
  RC_LOG() << " --set " << trial.settings.back() << ", a prompt of " << trial.prompt_tokens;
  return trial;
}

TEST_CASE("smart_mask gives the static layout's tokens and useful MACs, up to the last slot") {
  const std::int64_t prompt =
      GENERATE(1, kMaskChunk - 1, kMaskChunk, kMaskChunk + 1, 2 * kMaskChunk + 2, 16);
  const SettingList lengths{"prefill.max_seq_len=16", setting("prefill.prompt_tokens", prompt),
                            setting("prefill.chunk_tokens", kMaskChunk), "memory.context_len=21",
                            setting("decode.max_new_tokens", 21 - prompt)};
  for (const SettingList& variant : std::vector<SettingList>{
           {},
           {"hardware.cores=3", "model.tensor_parallel=true"},
           {"hardware.cores=4", "model.tensor_parallel=true", "decode.batch=3"},
           {"model.architecture=gemma2", "prefill.attention.window=3", "compiler.fusion=false"}}) {
    CAPTURE(prompt, variant);
    const SettingList settings = with(lengths, variant);
    const TrialResult plain = run_cleanly({settings});
    const TrialResult masked = run_cleanly({with(settings, {kSmartMask})});
    CHECK(masked.sequences == plain.sequences);
    CHECK(masked.macs == plain.macs);
    CHECK(error_against_reference({settings}, masked) < 1e-4);
  }
}

TEST_CASE("smart_mask gives each prompt of a batch its own mask") {
  const SettingList settings{"decode.batch=3", "prefill.chunk_tokens=4", "decode.max_new_tokens=6",
                             setting("hardware.cores", GENERATE(1, 2)),
                             "model.tensor_parallel=true"};
  CHECK(run_cleanly({with(settings, {kSmartMask}), true, 0, {}, 13, {2, 9}}).sequences ==
        run_cleanly({settings, true, 0, {}, 13, {2, 9}}).sequences);
}

TEST_CASE("smart_mask is right for any shape, options and hardware, however engines are delayed") {
  check_property(60, [] {
    Trial trial = any_smart_mask_trial(
        {any_options(), pick(0, 2) == 0 ? any_integer_formats() : SettingList{}});
    trial.delay_seed = pick(0, 3);
    const TrialResult result = run_trial(trial);
    RC_ASSERT(result.error == std::string());
    RC_ASSERT(result.hazards == SettingList());
    RC_ASSERT(error_against_reference(trial, result) < tolerance_of(trial));
  });
}

TEST_CASE("smart_mask takes equal cycles with data on and off") {
  check_property(12, [] {
    Trial trial = any_smart_mask_trial({any_integer_formats()});
    const TrialResult functional = run_trial(trial);
    trial.moves_data = false;
    const TrialResult timing = run_trial(trial);
    RC_ASSERT(functional.error + timing.error == std::string());
    RC_ASSERT(timing.phase_ps == functional.phase_ps);
  });
}

TEST_CASE("a smart_mask decode step takes as long at any position") {
  const Workspace here;
  const auto slowest_over_fastest = [&](const std::string& layout) {
    const Json steps =
        result_of(here,
                  "--workload tiny --trace none --set model.weights_seed=null"
                  " --set memory.dram_latency_model=fixed --set decode.max_new_tokens=490"
                  " --set memory.kv_cache_layout=" +
                      layout)["phases"]["decode"]["token_ms"];
    // The first step also holds the rearrangement.
    const auto [least, most] = std::minmax_element(steps.begin() + 1, steps.end());
    return most->get<double>() / least->get<double>();
  };
  CHECK(slowest_over_fastest("smart_mask") < 1.02);
  CHECK(slowest_over_fastest("static") > 1.2);
}

TEST_CASE("a padded chunk reads as much as a full one") {
  const auto bytes = [](std::int64_t prompt) {
    return run_cleanly({{kSmartMask, "prefill.chunk_tokens=6"}, false, 0, {}, prompt})
        .dram_read_bytes[0];
  };
  // All but the ids, and the keys and values to append: 32 floats each, in two layers.
  CHECK(bytes(12) - bytes(7) == 5 * (4 + 2 * 2 * 32 * 4));
}

TEST_CASE("smart_mask dumps the static layout's tensors, also from artefacts with another prompt") {
  const Workspace here;
  const std::string model =
      " --workload tiny --set model.activation_precision=fp32 --set prefill.max_seq_len=16"
      " --set prefill.chunk_tokens=3 --set memory.context_len=24 --set model.architecture=gemma2"
      " --set prefill.attention.window=4 " +
      std::string(GENERATE("", "--set model.kv_cache_dtype=int8 --set model.kv_zero_points=true"));
  const std::string run = " --prompt-ids 5,200,17,9,44,120,3 --set decode.max_new_tokens=17";
  const Finished done =
      here.shell("vp_npu compile --unroll layer=1 --out built" + model + " --set " + kSmartMask +
                 " && vp_npu exec built --check --dump all --out masked" + run +
                 " && vp_npu compare --against masked --tolerance 1e-2" + model + run);
  CAPTURE(done.out, done.err);
  CHECK(done.status == 0);
  for (const char* tensor : {"step17.layer1.k_cache", "step0.layer0.v_cache", "step0.layer1.mask"})
    CHECK(here.has(fmt::format("masked/dump/{}.npy", tensor)));
}

TEST_CASE("uint16 logits are the nearest steps of their scale, within its range") {
  const SettingList common{"decode.max_new_tokens=0",
                           setting("prefill.logits", GENERATE("last", "all"))};
  const std::vector<float> exact = run_cleanly({common}).logits.at(0);
  const std::vector<float> stepped =
      run_cleanly({with(common, {"model.logits_dtype=uint16", "model.logits_scale=0.125",
                                 "model.logits_offset=-4"})})
          .logits.at(0);
  REQUIRE(*std::min_element(exact.begin(), exact.end()) < -1);
  for (std::size_t id = 0; id < exact.size(); ++id)
    CHECK(stepped.at(id) == std::max(-0.5F, std::rint(exact[id] * 8) / 8));
}

TEST_CASE("a text scores the same with smart_mask and uint16 logits") {
  const Workspace here;
  write_alphabet(here, "t.json", 26);
  here.write("text", "abcdeedcbaabcab");
  const auto perplexity = [&](const std::string& more) -> double {
    return result_of(
        here, "--workload tiny --tokenizer t.json --score text --set prefill.chunk_tokens=4" +
                  more)["output"]["perplexity"];
  };
  CHECK(
      std::abs(perplexity(" --set model.logits_dtype=uint16 --set " + kSmartMask) / perplexity("") -
               1) < 1e-2);
}

TEST_CASE("what smart_mask cannot hold or do is refused by name") {
  const auto [settings, message] = GENERATE(table<SettingList, std::string>(
      {{{"memory.context_len=17"}, "a prompt can have 12 tokens"},
       {{"memory.context_len=18", "decode.max_new_tokens=6"}, "raise it to 19"},
       {{"prefill.kv_cache_write=false", "decode.max_new_tokens=0"}, "prefill.kv_cache_write"},
       {{"decode.kv_read_stride_bytes=640"}, "decode.kv_read_stride_bytes"},
       {{"model.learned_positions=true", "model.max_positions=17"}, "lower it to 17"}}));
  CHECK(
      contains(run_trial({with({kSmartMask, "prefill.chunk_tokens=5"}, settings)}).error, message));
}

}  // namespace
}  // namespace vp_npu::test

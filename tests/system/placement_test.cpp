// Operators on the host or the GPU, and layers in a pipeline: other times, and the same tokens.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/system/any_trial.hpp"
#include "tests/system/small_model.hpp"
#include "tests/system/small_whisper.hpp"
#include "tests/system/trial.hpp"

namespace vp_npu::test {
namespace {

using Json = nlohmann::json;
using Settings = std::vector<std::string>;

double operator_ms(const Json& result, const std::string& name) {
  for (const Json& op : result["phases"]["decode"]["operators"]) {
    if (op["name"] == name) return op["time_ms"];
  }
  FAIL("decode has no " << name);
  return 0;
}

TEST_CASE("a text model's logits match the reference wherever its operators run") {
  const Settings placement =
      GENERATE(Settings{"model.placement=host"}, Settings{"model.placement.attention=host"},
               Settings{"model.placement.lm_head=host", "model.placement.qkv_proj=gpu"},
               Settings{"model.placement.all=gpu", "model.placement.down_proj=npu",
                        "model.placement.sample=host"});
  const Settings other = GENERATE(
      Settings{"prefill.chunk_tokens=5", "model.architecture=gemma2", "prefill.attention.window=4"},
      Settings{"hardware.cores=3", "model.tensor_parallel=3", "compiler.fusion=false",
               "decode.batch=2", "prefill.required_layers=[1]"},
      Settings{"memory.kv_cache_layout=smart_mask", "prefill.chunk_tokens=4"},
      Settings{"prefill.kv_cache_write=false", "decode.max_new_tokens=0"});
  Trial trial{with(placement, other)};
  CAPTURE(trial.settings);
  const TrialResult result = run_trial(trial);
  REQUIRE(result.error.empty());
  CHECK(result.hazards.empty());
  CHECK(error_against_reference(trial, result) < 1e-4);
  trial.moves_data = false;
  CHECK(run_trial(trial).phase_ps == result.phase_ps);
}

TEST_CASE("whisper's tokens stay the same on the host, through exec too") {
  const SmallWhisper here(
      GENERATE(Settings{}, Settings{"decode.beam_size=3", "decode.vocab_subset=40",
                                    "hardware.cores=2", "model.tensor_parallel=2"}));
  here.write_wav("a.wav", sound(kWindowSamples + 900));
  here.write_wav("b.wav", sound(4000, 7));
  const std::string audio = " --audio a.wav --audio b.wav";
  const Json expected = here.run(audio)["output"];
  for (const char* name : {"lm_head", "cross_attention", "sample", "encoder", "all"}) {
    CAPTURE(name);
    CHECK(here.run(fmt::format("{} --set model.placement.{}=host", audio, name))["output"] ==
          expected);
  }
  CHECK(here.run(audio + " --set model.gpu_layers=1")["output"] == expected);
  const std::string placed = " --set model.placement.encoder=gpu --set model.placement.sample=host";
  REQUIRE(here.shell("vp_npu compile --out c " + here.arguments() + audio + placed).status == 0);
  CHECK(result_of(here, "exec c --check --trace none" + audio)["output"] == expected);
}

TEST_CASE("each hand-over to the host is timed, and keeps the host busy") {
  const SmallWhisper here({"model.weights_seed=null", "model.placement.cross_attention=host"});
  const Json result = here.run("");
  const Json& decode = result["phases"]["decode"];
  const int calls = 4 * 2;  // steps and layers
  CHECK(decode["host_cpu"]["hand_overs"] == calls);
  CHECK(decode["host_cpu"]["macs"] == calls * 2 * 21 * 48);
  const double on_host_ms = decode["host_cpu"]["time_ms"];
  CHECK(decode["host_utilization"].get<double>() * decode["time_ms"].get<double>() > on_host_ms);
  CHECK(operator_ms(result, "host_cross_attention") > on_host_ms);

  const Json slower = here.run("--set hardware.host.launch_us=1005");
  CHECK(operator_ms(slower, "host_cross_attention") - operator_ms(result, "host_cross_attention") ==
        Approx(calls).epsilon(0.01));
  // The embedding, all layers, and the head.
  CHECK(here.run("--set model.placement=host")["phases"]["decode"]["host_cpu"]["hand_overs"] ==
        4 * 3);
}

TEST_CASE("a pipeline gives each sequence the tokens that it gets without one") {
  const auto [stages, each, batch] = GENERATE(
      table<int, int, int>({{2, 1, 2}, {3, 1, 2}, {2, 2, 4}, {3, 2, 6}, {2, 1, 3}, {4, 1, 4}}));
  Trial trial{{"model.num_layers=4", "decode.max_new_tokens=6", "hardware.cores=6",
               fmt::format("decode.batch={}", batch), fmt::format("model.tensor_parallel={}", each),
               GENERATE("hardware.sram.size_kb=8", "prefill.required_layers=[0,3]")}};
  trial.further_prompts = {5, 9};
  trial.further_prompts.resize(std::min(2, batch - 1));
  // The first sequence stops early, and the others go on.
  trial.settings.insert(trial.settings.end(),
                        {"decode.loop_mode=until_eos",
                         fmt::format("decode.eos_token={}", run_trial(trial).tokens.at(2))});
  const TrialResult expected = run_trial(trial);
  trial.settings.push_back(fmt::format("model.pipeline_stages={}", stages));
  trial.delay_seed = batch;
  CAPTURE(trial.settings);
  const TrialResult result = run_trial(trial);
  REQUIRE(result.error.empty());
  CHECK(result.hazards.empty());
  CHECK(result.sequences == expected.sequences);
}

TEST_CASE("a pipeline ends when all its streams have, and takes beams") {
  const SmallWhisper here({"hardware.cores=2", "decode.max_new_tokens=6",
                           fmt::format("decode.beam_size={}", GENERATE(1, 2))});
  here.write_wav("a.wav", sound(kWindowSamples + 900));
  here.write_wav("b.wav", sound(4000, 7));
  std::string input = "--audio a.wav --audio b.wav";
  input += " --set decode.loop_mode=until_eos --set decode.eos_token=" +
           here.run(input)["output"]["token_ids"][1].dump();
  const Json expected = here.run(input);
  const Json result = here.run(input + " --set model.pipeline_stages=2");
  CHECK(result["output"] == expected["output"]);
  CHECK(result["phases"]["decode"]["token_ms"].size() ==
        expected["phases"]["decode"]["token_ms"].size());
}

TEST_CASE("the stages of a pipeline work at the same time") {
  // So small an array is all that limits it, and the head is next to nothing.
  Trial trial{
      {"model.num_layers=4", "model.vocab_size=4", "decode.max_new_tokens=40", "decode.batch=4",
       "hardware.cores=4", "model.tensor_parallel=1", "hardware.mac.rows=2", "hardware.mac.cols=2"},
      /*moves_data=*/false};
  const auto alone = static_cast<double>(run_trial(trial).phase_ps.at(1));
  trial.settings.emplace_back("model.pipeline_stages=4");
  // One that drained after each step would take 7 turns for 4 of each stage, and gain only 16 / 7.
  const double gain = alone / run_trial(trial).phase_ps.at(1);
  CHECK((gain > 3.5 && gain < 4));
}

TEST_CASE("placements and pipelines that cannot be are refused by their cause") {
  const auto [settings, cause] = GENERATE(table<Settings, std::string>({
      {{"model.placement.cross_attention=host"}, "this llama model has no such operator"},
      {{"model.placement.lm_haed=host"}, "did you mean model.placement.lm_head"},
      {{"model.placement=cpu"}, "host"},
      {{"model.placement=host", "model.gpu_layers=1"}, "does not go with model.gpu_layers"},
      {{"model.placement=host", "hardware.host.local_kb=1"}, "too small"},
      {{"model.pipeline_stages=2", "hardware.cores=2"}, "one sequence cannot overlap"},
      {{"model.pipeline_stages=2", "decode.batch=2"}, "need 2 cores"},
      {{"model.pipeline_stages=3", "decode.batch=3", "hardware.cores=3"}, "lower it to 2"},
      {{"model.pipeline_stages=2", "model.placement=gpu"}, "does not go with model.placement"},
  }));
  const std::string error = run_trial({settings}).error;
  CAPTURE(settings, error);
  CHECK(contains(error, cause));
}

}  // namespace
}  // namespace vp_npu::test

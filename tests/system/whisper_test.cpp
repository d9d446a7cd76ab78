// A seeded Whisper against a plain one, and what its time and its tokens may not depend on.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/system/reference_whisper.hpp"
#include "tests/system/small_model.hpp"
#include "tests/system/small_whisper.hpp"

namespace vp_npu::test {
namespace {

using Json = nlohmann::json;
using Settings = std::vector<std::string>;
using Tokens = std::vector<std::uint32_t>;

ReferenceWhisper reference_for(const SmallWhisper& here, const Values& samples) {
  return {here.workload(), seeded_weights(*here.workload().weights_seed), samples};
}

// The largest error of a logit, and of each chosen token's logit against the best that is allowed.
double error_of(const Json& output, ReferenceWhisper reference) {
  Values expected;
  for (const std::uint32_t token : output["prompt_ids"]) expected = reference.step(token);
  double worst = 0;
  for (std::size_t step = 0; step < output["token_ids"].size(); ++step) {
    for (const Json& entry : output["top_logits"].at(step))
      worst = std::max(worst, std::abs(entry["logit"].get<double>() - expected[entry["id"]]));
    const std::uint32_t token = output["token_ids"][step];
    const std::uint32_t allowed = step == 0 ? kEndOfText : kStart;
    CHECK(token < allowed);
    worst = std::max(
        worst, *std::max_element(expected.begin(), expected.begin() + allowed) - expected[token]);
    expected = reference.step(token);
  }
  return worst;
}

Json cycles_of(const Json& result) {
  Json cycles{{"total_ms", result["total_ms"]}};
  for (const auto& [name, phase] : result["phases"].items()) cycles[name] = phase["cycles"];
  return cycles;
}

TEST_CASE("whisper's logits match a plain one's, in the cycles of a timing run") {
  const auto [settings, tolerance] = GENERATE(table<Settings, double>({
      {Settings{}, 1e-3},
      {Settings{"compiler.fusion=false"}, 1e-3},
      {Settings{"compiler.dma_overlap=false", "hardware.cores=2", "model.tensor_parallel=2"}, 1e-3},
      {Settings{"hardware.sram.size_kb=8", "hardware.mac.rows=8", "hardware.mac.cols=8"}, 1e-3},
      {Settings{"hardware.cores=3", "model.tensor_parallel=3", "hardware.dma.engines=4"}, 1e-3},
      {Settings{"hardware.cores=4", "model.tensor_parallel=4", "hardware.sram.size_kb=16",
                "hardware.dma.engines=1", "hardware.command_processor.queue_depth=1"},
       1e-3},
      {Settings{"memory.weight_cache_kb=64", "prefill.chunk_tokens=3", "model.mel_bins=128"}, 1e-3},
      {Settings{"decode.kv_read_stride_bytes=256", "prefill.required_layers=[1]"}, 1e-3},
      {Settings{"model.multilingual=false"}, 1e-3},
      {Settings{"model.weight_precision=fp16", "model.activation_precision=fp16"}, 3e-2},
      {Settings{"model.weight_precision=int8", "model.kv_cache_dtype=int8"}, 0.1},
      {Settings{"model.weight_precision=int8", "model.activation_precision=int8",
                "hardware.cores=2"},
       0.25},
  }));
  CAPTURE(settings);
  const SmallWhisper here(settings);
  // Zeros end the window, and its mirror image still reaches the samples.
  const Values samples = sound(kWindowSamples - 20);
  here.write_wav("a.wav", samples);
  const Json result = here.run("--audio a.wav --top-k 60");
  REQUIRE(result["output"]["token_ids"].size() == 4);
  CHECK(error_of(result["output"], reference_for(here, samples)) < tolerance);
  CHECK(cycles_of(result) == cycles_of(here.run("--set model.weights_seed=null")));
}

TEST_CASE("the prompt has the likeliest language, or the one that is asked for") {
  const SmallWhisper here({"model.weights_seed=" + std::to_string(GENERATE(1, 2, 3, 4))});
  here.write_wav("a.wav", sound(5000));
  const Values logits = reference_for(here, sound(5000)).step(kStart);
  const bool is_german = logits[kGerman] > logits[kEnglish];
  const Json detected = here.run("--audio a.wav");
  CHECK(detected["output"]["language"] == (is_german ? "de" : "en"));
  CHECK(detected["output"]["prompt_ids"] ==
        Tokens{kStart, is_german ? kGerman : kEnglish, kTranscribe, kNoTimestamps});

  const Json told = here.run("--audio a.wav --set audio.language=de --set audio.task=translate");
  CHECK(told["output"]["prompt_ids"] == Tokens{kStart, kGerman, kTranslate, kNoTimestamps});
  CHECK(told["phases"]["prefill"]["tokens"] == 4);
  CHECK(detected["phases"]["prefill"]["tokens"] == 5);
}

TEST_CASE("streams of any length give window by window what each window gives alone") {
  const SmallWhisper here({"audio.language=en", "hardware.cores=2", "model.tensor_parallel=2",
                           "decode.beam_size=" + std::to_string(GENERATE(1, 3))});
  std::vector<Json> alone;
  Values all;
  for (const unsigned seed : {1, 5, 11}) {
    const Values window = sound(seed == 11 ? 900 : kWindowSamples, seed);
    here.write_wav("last.wav", window);
    alone.push_back(here.run("--audio last.wav")["output"]["token_ids"]);
    all.insert(all.end(), window.begin(), window.end());
  }
  here.write_wav("all.wav", all);
  const Json result = here.run("--audio last.wav --audio all.wav");
  const Json& streams = result["output"]["sequences"];
  CHECK(streams[0]["token_ids"] == alone[2]);
  REQUIRE(streams[1]["windows"].size() == 3);
  for (int window = 0; window < 3; ++window)
    CHECK(streams[1]["windows"][window]["token_ids"] == alone[window]);
  CHECK(streams[1]["token_ids"].size() == 12);
  CHECK(result["phases"]["encoder"]["tokens"] == 4 * 21);
  const double seconds = (all.size() + 900) / 16000.0;
  CHECK(result["realtime_factor"].get<double>() * result["total_ms"].get<double>() ==
        Approx(1e3 * seconds));
}

TEST_CASE("the encoder's work and cross-attention's traffic have their closed forms") {
  const SmallWhisper here({"model.weights_seed=null", "audio.language=en"});
  const int positions = 21;
  const int frames = 42;
  const int width = 48;
  const int front =
      frames * (400 * 402 + 201 * 20 + 3 * 20 * width) + positions * 3 * width * width;
  const int layer = positions * width * (4 * width + 2 * 80 + 2 * positions);
  const int cross = 2 * positions * 2 * width * width;
  CHECK(here.run("")["phases"]["encoder"]["macs"] == front + 3 * layer + cross);

  // Beams share the reads of their stream's keys and values. In int8 each head's have a scale.
  const Json result =
      here.run("--set decode.batch=2 --set decode.beam_size=3 --set model.kv_cache_dtype=int8");
  const Json& operators = result["phases"]["decode"]["operators"];
  const auto attention = std::find_if(operators.begin(), operators.end(), [](const Json& op) {
    return op["name"] == "cross_attention";
  });
  REQUIRE(attention != operators.end());
  CHECK((*attention)["dram_bytes"] == 4 * 2 * 2 * 2 * positions * 3 * (16 + 2));
}

TEST_CASE("the study of whisper meets its floors") {
  const Finished run =
      Workspace().shell("python3 " + source_path("workloads/studies/whisper.py") + " --floors");
  CAPTURE(run.out, run.err);
  CHECK(run.status == 0);
  CHECK(contains(run.out, "| 4 streams |"));
}

TEST_CASE("exec transcribes other audio with the streams that compile wrote") {
  const SmallWhisper here({"decode.vocab_subset=30", "decode.beam_size=2"});
  here.write_wav("a.wav", sound(2 * kWindowSamples));
  REQUIRE(here.shell("vp_npu compile --out c " + here.arguments()).status == 0);
  CHECK(here.has("c/encoder_cmd_stream.bin"));
  const std::string input = "--audio a.wav --set audio.task=translate";
  const Json direct = here.run(input);
  const Json again = result_of(here, "exec c --check --trace none " + input);
  CHECK(again["output"] == direct["output"]);
  CHECK(cycles_of(again) == cycles_of(direct));
  CHECK(contains(here.shell("vp_npu exec c --set audio.language=xx").err, "use de or en"));
}

}  // namespace
}  // namespace vp_npu::test

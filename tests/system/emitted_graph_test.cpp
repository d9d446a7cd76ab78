// `compile --emit-graph` writes a workload that compiles to what its model does.
#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/support/catch.hpp"
#include "tests/system/small_model.hpp"

namespace vp_npu::test {
namespace {

// With seeded weights, these include all of the weight image.
std::string binaries_in(const Workspace& here, const std::string& folder) {
  return here.shell("cd " + folder + " && cksum *.bin").out;
}

// `settings` have spaces between them. Those of the hardware are no part of a workload.
void check_same_binaries(const std::string& source, const std::string& settings) {
  CAPTURE(source, settings);
  std::string all;
  std::string hardware;
  std::istringstream words(settings);
  for (std::string word; words >> word;) {
    all += " --set '" + word + "'";
    if (word.rfind("hardware.", 0) == 0) hardware += " --set " + word;
  }
  const Workspace here;
  write_model(here);
  result_of(here, "compile --emit-graph --out built_in " + source + all);
  const std::string model = source.rfind("--model", 0) == 0 ? source : "";
  const nlohmann::json result =
      result_of(here, "compile --workload built_in/graph.json --out graph " + model + hardware);
  CHECK(result["workload"]["graph"]["operators"].is_array());
  CHECK_FALSE(contains(result["notices"].dump(), "nothing"));
  CHECK(contains(binaries_in(here, "graph"), "_cmd_stream.bin"));
  CHECK(binaries_in(here, "graph") == binaries_in(here, "built_in"));
}

constexpr const char* kSmallWhisper =
    "model.architecture=whisper model.audio_positions=8 prefill.prompt_tokens=null ";
constexpr const char* kSomeExperts = "model.num_experts=8 model.experts_per_token=2 ";

TEST_CASE("every family's graph compiles to the family's streams and weights") {
  for (const std::string family : {"llama", "qwen2", "qwen3", "phi3", "gemma2", "gemma3", "gpt2"}) {
    for (const char* settings : {"", " model.activation_precision=int8",
                                 " memory.kv_cache_layout=smart_mask", " compiler.fusion=false"})
      check_same_binaries("--workload tiny", "model.architecture=" + family + settings);
  }
}

TEST_CASE("an emitted graph keeps a model's options, and how it runs") {
  for (const char* settings :
       {"model.lora.rank=4", R"(model.lora.rank=2 model.lora.targets=["v","down"])",
        "model.lora.rank=4 model.architecture=gpt2 model.activation_precision=int8",
        "hardware.cores=4 model.tensor_parallel=true", "hardware.cores=3",
        "hardware.cores=2 model.pipeline_stages=2 decode.batch=2", "model.gpu_layers=1",
        "model.placement.attention=gpu model.placement.lm_head=host", "model.placement=gpu",
        "decode.beam_size=3 decode.vocab_subset=100",
        "decode.vocab_subset=9 model.tied_embeddings=true",
        "prefill.logits=all model.logits_dtype=uint16", "memory.weight_compression=int4_pack",
        "memory.sram_size_kb=16 memory.dram_bandwidth_gbps=10 prefill.chunk_tokens=4",
        "memory.kv_cache_location=sram prefill.required_layers=[1]",
        "model.rope_scaling.type=per_frequency model.rotary_dim=8 model.attention_scale=0.3",
        "model.rope_scaling.type=linear model.rope_scaling.factor=2 constraints.max_power_mw=300",
        "model.architecture=gemma3 prefill.attention.window=4 prefill.attention.full_every=2",
        "model.architecture=gpt2 model.max_positions=30 decode.sampling.temperature=1"})
    check_same_binaries("--workload tiny", settings);
}

TEST_CASE("an emitted graph of experts or of Whisper compiles to the same streams") {
  for (const std::string model : {kSomeExperts, kSmallWhisper}) {
    for (const char* settings :
         {"", "model.activation_precision=int8", "model.weight_precision=int4 hardware.cores=2",
          "model.placement.down_proj=gpu decode.batch=2"})
      check_same_binaries("--workload tiny", model + settings);
  }
  check_same_binaries("--workload tiny", std::string(kSomeExperts) + "model.lora.rank=2");
}

TEST_CASE("emitted graphs of shipped workloads and of a checkpoint compile to the same streams") {
  for (const std::string name : {"gemm", "llama", "whisper-tiny", "llama-3.2-1b-smart-mask"})
    check_same_binaries("--workload " + name, "");
  check_same_binaries("--workload gemm", "hardware.cores=2");
  check_same_binaries("--model m", "");
}

TEST_CASE("beside an emitted graph, a draft model stays a section of options") {
  const std::string draft =
      "draft.num_layers=1 draft.hidden_dim=32 draft.num_heads=2 draft.ffn_dim=32";
  check_same_binaries("--workload tiny", draft);
  check_same_binaries("--workload tiny", kSmallWhisper + draft);
}

TEST_CASE("an emitted graph takes other sizes, and an earlier one is kept") {
  const Workspace here;
  result_of(here, "compile --workload tiny --emit-graph --out o");
  const nlohmann::json graph = result_of(
      here, "--workload o/graph.json --check --set graph.sizes.layers=3 --set graph.sizes.heads=6");
  const nlohmann::json model = result_of(
      here,
      "--workload tiny --set model.num_layers=3 --set model.num_heads=6 --set model.head_dim=16");
  CHECK(graph["output"] == model["output"]);
  CHECK(graph["phases"] == model["phases"]);
  CHECK(graph["check"]["hazards"] == 0);

  CHECK(contains(here.shell("vp_npu compile --workload o/graph.json --emit-graph").err,
                 "is a graph already"));
  here.write("o/graph.json", "edited");
  result_of(here, "compile --workload tiny --emit-graph --out o");
  CHECK(here.read("o/graph.previous.json") == "edited");
}

}  // namespace
}  // namespace vp_npu::test

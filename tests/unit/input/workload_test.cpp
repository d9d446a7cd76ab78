#include "compiler/workload/workload_keys.hpp"
#include "models/arch/config/files.hpp"
#include "models/arch/config/shipped.hpp"
#include "tests/unit/input/requests.hpp"

namespace vp_npu::test {
namespace {

Configuration shipped(const std::string& name) {
  return load_configuration({name, "", {}, {}, kShipped}, small_catalogue());
}

// Attention, the gated FFN and two norms a layer, then the last norm and the embeddings.
std::int64_t parameter_count(const ModelShape& model) {
  const std::int64_t attention = 2 * (model.heads + model.kv_heads) * model.head_dim;
  const std::int64_t tables = (model.tied_embeddings ? 1 : 2) * model.vocab_size;
  return model.hidden_dim * (model.layers * (attention + 3 * model.ffn_dim + 2) + 1 + tables);
}

bool is(const WeightFormat& format, DataType stored, DataType unpacked, std::int64_t group) {
  return format.stored == stored && format.unpacked == unpacked && format.group == group;
}

TEST_CASE("The shipped workloads have their models' sizes", "[input]") {
  // The parameter counts that give these models their names: 7B, 1B and 1.1B.
  CHECK(parameter_count(shipped("llama.json").workload.model) == 6738415616);
  CHECK(parameter_count(shipped("llama-3.2-1b").workload.model) == 1235814400);
  CHECK(parameter_count(shipped("tinyllama").workload.model) == 1100048384);

  const ShippedFiles files = list_shipped(kShipped);
  REQUIRE(files.workloads.size() >= 4);
  for (const ShippedFile& file : files.workloads) {
    CHECK_FALSE(file.description.empty());
    CHECK(shipped(file.name).workload.name == file.name);
  }
  check_refusal([] { shipped("lama.json"); }, "did you mean llama?");
}

TEST_CASE("The Llama workload reads as written", "[input]") {
  const Configuration llama = shipped("llama");
  const Workload& workload = llama.workload;
  CHECK(workload.prompt_tokens == 4096);
  CHECK(workload.context_len == 4096 + 128);
  CHECK(is(workload.precisions.weights, DataType::kInt4, DataType::kInt8, 128));
  CHECK(is(workload.precisions.lm_head, DataType::kInt4, DataType::kInt8, 128));
  CHECK(workload.constraints.latency_target_ms == 200);
  CHECK(workload.origins.at("prefill.prompt_tokens").key == "prefill.input_size_bytes");
  CHECK_FALSE(llama.hardware.moves_data);
  CHECK(workload.kv_block_positions == 16384 / (128 * 2));
  CHECK(workload.constraints.max_power_mw == 3500);
  CHECK(workload.constraints.thermal_budget_mw == 4500);
}

TEST_CASE("Keys that are left out follow from the others", "[input]") {
  const Configuration plain = configure({"model.activation_precision=bf16"}, R"("decode": {})");
  const Workload& workload = plain.workload;
  CHECK(workload.model.head_dim == 16);
  CHECK(workload.model.kv_heads == 4);
  CHECK(workload.model.vocab_size == 32000);
  CHECK(workload.precisions.kv_cache == DataType::kBf16);
  CHECK(workload.prompt_tokens == 32);
  CHECK(workload.max_new_tokens == 0);
  CHECK(plain.notices == Words{"model.vocab_size is not given: assumed 32000"});
  CHECK(workload.origins.at("model.head_dim").source == "w.json");
  CHECK(workload.origins.at("model.activation_precision").source == "--set");
}

TEST_CASE("Every working key reaches the workload", "[input]") {
  const Configuration set = configure(
      {R"(model={"head_dim": 7, "rotary_embedding": false, "num_kv_heads": 2, "vocab_size": 1e2})",
       "model.tied_embeddings=true", "model.rope_theta=500", "model.norm_eps=1e-6",
       "model.kv_cache_dtype=fp32", "model.weights_seed=0", "prefill.chunk_tokens=2 * 4",
       "decode.max_new_tokens=5", "memory.context_len=50", "constraints.ttft_target_ms=2.5",
       "constraints.prefill_tile_policy=min_energy",
       "constraints.decode_tile_policy=max_throughput"});
  const Workload& workload = set.workload;
  CHECK(workload.model.head_dim == 7);
  CHECK_FALSE(workload.model.rotary);
  CHECK(workload.model.kv_heads == 2);
  CHECK(workload.model.vocab_size == 100);
  CHECK(workload.model.tied_embeddings);
  CHECK(has_notice(set, "model.rope_theta = 500 (--set) has no effect"));
  CHECK(configure({"model.rope_theta=500"}).workload.model.rope_theta == 500);
  CHECK(workload.model.norm_eps == 1e-6);
  CHECK(workload.precisions.kv_cache == DataType::kFp32);
  CHECK(workload.weights_seed == 0U);
  CHECK(set.hardware.moves_data);
  CHECK(workload.chunk_tokens == 8);
  CHECK(workload.max_new_tokens == 5);
  CHECK(workload.context_len == 50);
  CHECK(workload.constraints.ttft_target_ms == 2.5);
  CHECK(workload.prefill_policy == TilePolicy::kMinEnergy);
  CHECK(workload.decode_policy == TilePolicy::kMaxThroughput);
  CHECK(has_notice(set, "model.rope_theta = 500 (--set) has no effect"));
  CHECK(configure({"prefill.chunk_tokens=64"}).workload.chunk_tokens == 32);
}

TEST_CASE("Each matrix has the group size of its own storage", "[input]") {
  const Configuration mixed =
      configure({"memory.weight_compression=int4_pack", "model.lm_head_precision=int8"});
  CHECK(is(mixed.workload.precisions.weights, DataType::kInt4, DataType::kInt8, 128));
  CHECK(is(mixed.workload.precisions.lm_head, DataType::kInt8, DataType::kInt8, 0));
  CHECK(contains(mixed.resolved_workload, R"("weight_group_size": null)"));

  const Precisions grouped =
      configure({"model.weight_group_size=32", "model.lm_head_precision=fp16"}).workload.precisions;
  CHECK(is(grouped.weights, DataType::kInt8, DataType::kInt8, 32));
  CHECK(is(grouped.lm_head, DataType::kFp16, DataType::kFp16, 0));
}

TEST_CASE("The latest word on the prompt's length wins", "[input]") {
  const std::string in_file = R"("prefill.input_size_bytes": 40)";
  CHECK(configure({}, in_file).workload.prompt_tokens == 10);
  CHECK(configure({"prefill.input_size_bytes=null"}, in_file).workload.prompt_tokens == 32);
  const Configuration set = configure({"prefill.prompt_tokens=3"}, in_file);
  CHECK(set.workload.prompt_tokens == 3);
  CHECK(has_notice(set, "overrides prefill.input_size_bytes = 40 (w.json)"));

  const auto with_ids = [&](std::int64_t count) {
    const std::string key = "prefill.prompt_tokens";
    const Setting ids{key, count, {"--prompt-ids", key, std::to_string(count)}, Layer::kPrompt};
    const ConfigurationRequest request{"", "", {"prefill.input_size_bytes=8"}, {ids}};
    return parse_configuration(small_workload(in_file), "w", request, small_catalogue());
  };
  CHECK(with_ids(7).workload.prompt_tokens == 7);
  check_refusal([&] { with_ids(33); }, "--prompt-ids: prefill.prompt_tokens = 33: a prompt of 33");
}

TEST_CASE("A bad workload is refused with its file, key, value and remedy", "[input]") {
  check_refusal(
      [] { configure({}, R"("decode": {"max_new_token": 4})"); },
      "w.json: decode.max_new_token = 4: unknown key; did you mean decode.max_new_tokens?");
  check_refusal([] { configure({}, R"("model.ffn_dim": 8)"); }, "both dotted and nested");
  check_refusal([] { configure({}, R"("hardware": {"cores": 1})"); }, "use --hardware FILE");
  check_refusal([] { configure({}, R"("a\nb": 1)"); }, R"(w.json: a\x0ab = 1: unknown key)");
  check_refusal([] { parse_configuration("[]", "w", {}, small_catalogue()); }, "one object");
  check_refusals({
      {{"model.ffn_dim=null"}, "w.json: model.ffn_dim: a required key is missing"},
      {{"model.ffn_dim"}, "not KEY=VALUE"},
      {{"decode={\"batch\": 1"}, "--set decode: line 1, column 12"},
      {{"vocab_size=9"}, "did you mean model.vocab_size?"},
      {{"mac.rows=9"}, "did you mean hardware.mac.rows?"},
      {{"prefill.attention.colour=9"}, "remove it, or use mode, window or full_every"},
      {{"decode=9"}, "this is a section"},
      {{"model.ffn_dim=9k"}, "without units"},
      {{"model.ffn_dim=\"4,096\""}, "without units or thousands separators"},
      {{"model.ffn_dim=\"32.000\""}, "without units or thousands separators"},
      {{"model.ffn_dim=true"}, "this is not a whole number"},
      {{"model.ffn_dim=1e30"}, "out of range"},
      {{"model.ffn_dim=2.5"}, "model.ffn_dim = 2.5: this is not a whole number"},
      {{"model.ffn_dim=0"}, "out of range; give a whole number from 1 to 2097151"},
      {{"model.ffn_dim=18446744073709551615"}, "out of range"},
      {{"model.tied_embeddings=1"}, "write true or false"},
      {{"model.weight_precision=int9"}, "did you mean int8?"},
      {{"model.weight_precision=float"}, "no such choice"},
      {{"model.이름=값\u00A0"}, R"(model.이름 = "값\xc2\xa0": unknown key)"},
      {{"name=../up"}, "cannot name a folder"},
  });
}

TEST_CASE("Keys that contradict each other are refused", "[input]") {
  check_refusals({
      {{"model.num_heads=5"}, "does not divide model.hidden_dim = 64"},
      {{"model.num_kv_heads=3"}, "does not divide model.num_heads = 4"},
      {{"model.head_dim=7"}, "make model.head_dim even"},
      {{"model.head_dim=1048576"}, "use fewer or smaller heads"},
      {{"model.weight_precision=fp16", "model.weight_group_size=32"}, "have no scales"},
      {{"prefill.input_size_bytes=6"}, "give a multiple of 4"},
      {{"prefill.input_size_bytes=132"}, "longer than prefill.max_seq_len = 32 (w.json)"},
      {{"prefill.input_size_bytes=8", "prefill.prompt_tokens=3"}, "contradicts"},
      {{"decode.max_new_tokens=4", "memory.context_len=35"}, "raise it to 36"},
      {{"decode.max_new_tokens=2097151"}, "the context is over 2097151 tokens"},
      {{"model.num_layers=4096", "model.hidden_dim=2e6"}, "MACs are over the limit"},
  });
}

TEST_CASE("A value may be spelt in any way that has one meaning", "[input]") {
  const std::vector<std::pair<Words, Words>> cases{
      {{"model.ffn_dim=4096"}, {R"("4096")", "4096.0", R"(" 4096.0 ")", "4.096e3", "64 * 64"}},
      {{"model.norm_eps=0.001"}, {R"("1e-3")", R"("0.001")"}},
      {{"model.weight_precision=fp16"}, {"FP16", "float16", "Half", "F16", "torch.float16"}},
      {{"model.kv_cache_dtype=bf16"}, {"BF16", "bfloat16"}},
      {{"memory.weight_compression=int4_pack"}, {"INT4-pack", "int4 pack"}},
      {{"model.tied_embeddings=true"}, {"True", R"("TRUE")"}},
      {{"model.biases=all"}, {"true", "True", "ALL"}},
      {{"model.tensor_parallel=1"}, {"1.0", R"("1")"}},
      {{"prefill.required_layers=[0, 1]"}, {R"([0.0, "1"])"}},
      {{"prefill.required_layers=all"}, {"All"}},
      {{"decode.vocab_subset=100"}, {"1e2", R"("100")"}},
      {{"model.lora.rank=4", R"(model.lora.targets=["q"])"}, {R"(["Q"])"}},
      {{"decode.sampling.top_k=4", "decode.sampling=greedy"}, {"Greedy"}},
      {{"memory.sram_size_kb=256"}, {R"("256")"}},
      {{"memory.sram_bank_conflicts=false"}, {"False"}},
      {{"memory.dram_latency_model=fixed"}, {"FIXED"}},
      {{"hardware.dram.device=lpddr5-6400"}, {"LPDDR5-6400", "lpddr5_6400"}}};
  for (auto [settings, spellings] : cases) {
    const Configuration plain = configure(settings);
    for (const std::string& spelling : spellings) {
      settings.back().replace(settings.back().find('=') + 1, std::string::npos, spelling);
      INFO(settings.back());
      const Configuration respelt = configure(settings);
      CHECK(respelt.resolved_workload == plain.resolved_workload);
      CHECK(respelt.resolved_hardware == plain.resolved_hardware);
    }
  }
}

TEST_CASE("Defaults may be written out", "[input]") {
  CHECK(configure({"decode.batch=1", "model.placement.all=npu", "prefill.required_layers=all",
                   "hardware.plugins=[]", "memory.weight_cache_kb=0"})
            .resolved_workload == configure({}).resolved_workload);
}

TEST_CASE("The manual has every workload key", "[input]") {
  const std::string manual = read_file(source_path("docs/workloads/keys.md"));
  for (const WorkloadKey& key : workload_keys()) {
    INFO(key.parameter.name);
    CHECK(contains(manual, "`" + key.parameter.name + "`"));
  }
}

}  // namespace
}  // namespace vp_npu::test

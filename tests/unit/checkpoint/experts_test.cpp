#include "tests/support/catch.hpp"
#include "tests/unit/checkpoint/checkpoint_files.hpp"

namespace vp_npu::test::checkpoints {
namespace {

constexpr int kExperts = 3;

Json mixtral_config() {
  return patched(llama_config(), {{"model_type", "mixtral"}, {"num_local_experts", kExperts}});
}

// Puts `added` in place of the weights of the `dense` modules.
Shapes replacing(Shapes shapes, const std::vector<std::string>& dense, Shapes added) {
  for (const std::string& name : dense) shapes.erase(name + ".weight");
  shapes.merge(added);
  return shapes;
}

Shapes with_ffn(const Shapes& ffn) {
  const std::string layer = "model.layers.0.";
  Shapes added;
  for (const auto& [name, shape] : ffn) added[layer + name] = shape;
  return replacing(llama_shapes(),
                   {layer + "mlp.gate_proj", layer + "mlp.up_proj", layer + "mlp.down_proj"},
                   added);
}

Shapes stacked_shapes() {
  return with_ffn({{"mlp.gate.weight", {kExperts, 8}},
                   {"mlp.experts.gate_up_proj", {kExperts, 12, 8}},
                   {"mlp.experts.down_proj", {kExperts, 8, 6}}});
}

TEST_CASE("Each expert's rows come from its own tensor", "[checkpoint]") {
  Shapes ffn{{"block_sparse_moe.gate.weight", {kExperts, 8}}};
  for (int expert = 0; expert < kExperts; ++expert) {
    const std::string stem = "block_sparse_moe.experts." + std::to_string(expert);
    ffn[stem + ".w1.weight"] = ffn[stem + ".w3.weight"] = {6, 8};
    ffn[stem + ".w2.weight"] = {8, 6};
  }
  // All tensors count alike, so one is marked: by name, the last expert's w3 ends the experts.
  std::string bytes = safetensors(with_ffn(ffn));
  const std::size_t last = bytes.find(raw(47.0F) + raw(0.0F), bytes.find(raw(47.0F)) + 8 * 48 * 4);
  const Folder folder;
  folder.write("config.json", mixtral_config().dump());
  folder.write("model.safetensors", bytes.replace(last, 4, raw(-1.0F)));
  const Checkpoint model = open_checkpoint(folder.path());
  CHECK(model.notices.empty());
  CHECK(value_of(model, "model.architecture") == "llama");
  CHECK(value_of(model, "model.num_experts") == kExperts);
  CHECK(value_of(model, "model.experts_per_token") == 2);
  CHECK(value_of(model, "model.normalize_expert_weights") == true);
  CHECK(row_of(model, "router", 2, 8) == counting(16, 8));
  CHECK(row_of(model, "expert_down", 8 + 3, 6) == counting(18, 6));
  CHECK(row_of(model, "expert_up", 17, 8).back() == -1);
  CHECK(row_of(model, "expert_up", 11, 8).back() == 47);
  CHECK(row_of(model, "expert_gate", 17, 8).back() == 47);
  CHECK(contains(message_of<InputError>([&] { row_of(model, "expert_up", 18, 8); }), "18 rows"));
}

TEST_CASE("Stacked experts are split into gate and up", "[checkpoint]") {
  const Folder folder;
  folder.write("config.json", mixtral_config().dump());
  folder.write("model.safetensors", safetensors(stacked_shapes()));
  const Checkpoint model = open_checkpoint(folder.path());
  CHECK(model.notices.empty());
  CHECK(row_of(model, "expert_gate", 2 * 6 + 1, 8) == counting((2 * 12 + 1) * 8, 8));
  CHECK(row_of(model, "expert_up", 2 * 6 + 1, 8) == counting((2 * 12 + 6 + 1) * 8, 8));
  CHECK(row_of(model, "expert_down", 23, 6) == counting(23 * 6, 6));
}

TEST_CASE("A GGUF file's experts are read in a stack or one by one", "[checkpoint]") {
  const bool is_stacked = GENERATE(true, false);
  Shapes ffn{{"blk.0.ffn_gate_inp.weight", {kExperts, 8}}};
  for (const auto& [name, shape] : Shapes{{"gate", {6, 8}}, {"up", {6, 8}}, {"down", {8, 6}}}) {
    if (is_stacked) ffn["blk.0.ffn_" + name + "_exps.weight"] = {kExperts, shape[0], shape[1]};
    for (int expert = 0; expert < kExperts && !is_stacked; ++expert)
      ffn["blk.0.ffn_" + name + "." + std::to_string(expert) + ".weight"] = shape;
  }
  const Json metadata =
      patched(llama_metadata(), {{"llama.expert_count", kExperts}, {"llama.expert_used_count", 1}});
  const Folder folder;
  const Checkpoint model = open_checkpoint(folder.write(
      "a.gguf",
      gguf(metadata, replacing(llama_gguf_shapes(),
                               {"blk.0.ffn_gate", "blk.0.ffn_up", "blk.0.ffn_down"}, ffn))));
  CHECK(model.notices.empty());
  CHECK(value_of(model, "model.experts_per_token") == 1);
  CHECK(row_of(model, "expert_up", 13, 8) == counting(is_stacked ? 13 * 8 : 8, 8));
}

TEST_CASE("Dense layers, shared experts and missing ones are refused by name", "[checkpoint]") {
  struct Case {
    const char* patch;
    Shapes more;
    const char* expected;
  };
  const Folder folder;
  for (const auto& [patch, more, expected] : std::vector<Case>{
           {R"({"model_type": "qwen3_moe", "num_experts_per_tok": 2, "mlp_only_layers": [0]})",
            {},
            "mlp_only_layers = [0]: a dense layer"},
           {R"({"decoder_sparse_step": 2})", {}, "decoder_sparse_step = 2: a dense layer"},
           {R"({"shared_expert_intermediate_size": 4})", {}, "_size = 4: a shared expert"},
           {R"({"num_experts_per_tok": 4})", {}, "num_experts_per_tok = 4: there are only 3"},
           {R"({"num_local_experts": 4})", {}, "gate.weight: the shape is [3, 8]"},
           {"{}",
            {{"model.layers.0.mlp.down_proj.weight", {8, 6}}},
            "down_proj.weight: a dense FFN"},
           {"{}",
            {{"model.layers.0.mlp.shared_expert.up_proj.weight", {6, 8}}},
            "up_proj.weight: a shared expert"}}) {
    folder.write("config.json", patched(mixtral_config(), Json::parse(patch)).dump());
    folder.write("model.safetensors", safetensors(replacing(stacked_shapes(), {}, more)));
    const std::string message = refusal(folder.path());
    INFO(message);
    CHECK(contains(message, expected));
  }
}

}  // namespace
}  // namespace vp_npu::test::checkpoints

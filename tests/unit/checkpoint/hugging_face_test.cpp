#include "tests/support/catch.hpp"
#include "tests/unit/checkpoint/checkpoint_files.hpp"

namespace vp_npu::test::checkpoints {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

void write_llama(const Folder& folder, const std::string& weights = safetensors(llama_shapes())) {
  folder.write("config.json", llama_config().dump());
  folder.write("model.safetensors", weights);
}

TEST_CASE("A model folder gives settings with their origins, and rows", "[checkpoint]") {
  const Folder folder;
  write_llama(folder);
  const Checkpoint model = open_checkpoint(folder.path());
  CHECK(value_of(model, "model.head_dim") == 4);
  CHECK(value_of(model, "model.attention_scale") == 0.5);
  CHECK(value_of(model, "prefill.attention.mode").is_null());
  for (const Setting& setting : model.settings) {
    CHECK(setting.layer == Layer::kModel);
    CHECK(setting.origin.source == folder.path() / "config.json");
    if (setting.key == "model.ffn_dim") CHECK(setting.origin.key == "intermediate_size");
  }
  CHECK(model.notices.empty());
  CHECK(row_of(model, "down", 7, 6) == counting(42, 6));
  CHECK(row_of(model, "final_norm", 0, 8) == counting(0, 8));
  CHECK(contains(message_of<InputError>([&] { row_of(model, "down", 8, 6); }), "8 rows of 6"));
  CHECK(contains(message_of<InputError>([&] { row_of(model, "down", 0, 7); }), "8 rows of 6"));
  CHECK(
      contains(message_of<InputError>([&] { row_of(model, "lm_head", 0, 8); }), "no such tensor"));
}

TEST_CASE("The path decides a checkpoint's name and whether it has weights", "[checkpoint]") {
  const Folder folder;
  const auto config = folder.write("Tiny-0.5B/config.json", llama_config().dump());
  const Checkpoint bare = open_checkpoint(config.parent_path() / "");
  CHECK((bare.name == "Tiny-0.5B" && !bare.weights));
  CHECK(contains(bare.notices.at(0), "no weights"));

  const auto weights = folder.write("Tiny-0.5B/model.safetensors", safetensors(llama_shapes()));
  CHECK(open_checkpoint(weights).weights);
  CHECK(!open_checkpoint(config).weights);
  CHECK(open_checkpoint(config).name == "Tiny-0.5B");
  const auto cached =
      folder.write("models--org--Tiny/snapshots/0a1b/config.json", llama_config().dump());
  CHECK(open_checkpoint(cached).name == "Tiny");
  CHECK(contains(refusal(folder.path() / "models--org--Tiny"), "snapshots"));
}

TEST_CASE("Stop tokens come from the generation config, or else the model's", "[checkpoint]") {
  const Folder folder;
  folder.write("config.json", patched(llama_config(), {{"eos_token_id", 3}}).dump());
  folder.write("generation_config.json", "{}");
  CHECK(open_checkpoint(folder.path()).stop_tokens == std::vector<std::uint32_t>{3});
  folder.write("generation_config.json", R"({"eos_token_id": [4, 0, 4, 99]})");
  CHECK(open_checkpoint(folder.path()).stop_tokens == std::vector<std::uint32_t>{4, 0});
}

TEST_CASE("GPT-2's fused, transposed matrices come out a row per output", "[checkpoint]") {
  const std::string prefix = GENERATE("", "transformer.");
  Shapes shapes{{prefix + "wte.weight", {5, 40}},
                {prefix + "wpe.weight", {3, 40}},
                {prefix + "h.0.attn.bias", {1, 1, 3, 3}}};
  const Shapes with_biases{{"ln_f", {40}},
                           {"h.0.ln_1", {40}},
                           {"h.0.ln_2", {40}},
                           {"h.0.attn.c_attn", {40, 120}},
                           {"h.0.attn.c_proj", {40, 40}},
                           {"h.0.mlp.c_fc", {40, 160}},
                           {"h.0.mlp.c_proj", {160, 40}}};
  for (const auto& [name, shape] : with_biases) {
    shapes[prefix + name + ".weight"] = shape;
    shapes[prefix + name + ".bias"] = {shape.back()};
  }
  const Folder folder;
  folder.write("model.safetensors", safetensors(shapes));
  folder.write("config.json", R"({"model_type": "gpt2", "n_layer": 1, "n_embd": 40, "n_head": 2,
                                  "n_positions": 3, "vocab_size": 5})");
  const Checkpoint model = open_checkpoint(folder.path());
  CHECK(model.notices.empty());
  for (const int row : {0, 31, 32, 39, 1}) {
    CHECK(row_of(model, "v", row, 40) == counting(80 + row, 40, 120));
    CHECK(row_of(model, "down", row, 160) == counting(row, 160, 40));
  }
  CHECK(row_of(model, "k_bias", 0, 40) == counting(40, 40));
  CHECK(row_of(model, "position_embedding", 2, 40) == counting(80, 40));
}

TEST_CASE("Tensors that a model would not use get a notice", "[checkpoint]") {
  const Folder folder;
  Shapes shapes = llama_shapes();
  shapes["lm_head.weight"] = {5, 8};
  shapes["model.layers.0.self_attn.rotary_emb.inv_freq"] = {2};
  std::string weights = safetensors(shapes);
  write_llama(folder, weights);
  CHECK(open_checkpoint(folder.path()).notices.empty());

  write_llama(folder, weights.replace(weights.find(raw(39.0F)), 4, raw(0.5F)));
  const Checkpoint untied = open_checkpoint(folder.path());
  CHECK(contains(untied.notices.at(0), "not tied"));
  CHECK(value_of(untied, "model.tied_embeddings") == false);
  CHECK(row_of(untied, "lm_head", 4, 8).back() == 0.5F);

  shapes["model.layers.0.self_attn.q_proj.bias"] = {8};
  write_llama(folder, safetensors(shapes));
  CHECK(contains(open_checkpoint(folder.path()).notices.at(0),
                 "does not use model.layers.0.self_attn.q_proj.bias"));
}

TEST_CASE("Unsupported or inconsistent configurations are refused by key", "[checkpoint]") {
  const Cases cases{
      {R"({"model_type": "mamba"})", R"(model_type = "mamba": this model family is not)"},
      {R"({"model_type": null})", "model_type: the key is missing"},
      {R"({"rope_scaling": {"type": "yarn"}})", R"(rope_scaling.type = "yarn")"},
      {R"({"rope_parameters": {"rope_type": "dynamic"}})", R"(rope_type = "dynamic")"},
      {R"({"rope_scaling": {"mrope_section": [1]}})", "rope_scaling.mrope_section"},
      {R"({"rope_scaling": {"type": "linear"}})", "rope_scaling.factor: the key is missing"},
      {R"({"rope_scaling": {"type": "longrope", "short_factor": [1]}})", "expected 2 numbers"},
      {R"({"partial_rotary_factor": 0.5})", "partial rotary"},
      {R"({"num_local_experts": 8})", "mixture of experts"},
      {R"({"quantization_config": {"quant_method": "awq"}})", "quantization_config"},
      {R"({"hidden_act": "gelu"})", R"(hidden_act = "gelu")"},
      {R"({"model_type": "gpt2", "scale_attn_by_inverse_layer_idx": true})", "inverse_layer_idx"},
      {R"({"model_type": "gemma2", "layer_types": []})", "0 entries for 1 layers"},
      {R"({"model_type": "gemma2", "num_hidden_layers": 2,
           "layer_types": ["full_attention", "sliding_attention"]})",
       "irregular"},
      {R"({"model_type": "qwen2", "num_hidden_layers": 30, "use_sliding_window": true})",
       "max_window_layers: an irregular"},
      {R"({"num_attention_heads": 0})", "num_attention_heads = 0: expected"},
      {R"({"num_attention_heads": 16})", "more heads than"},
      {R"({"num_key_value_heads": 3})", "does not divide the 2 query heads"},
      {R"({"head_dim": 3})", "cannot be rotated in pairs"},
      {R"({"hidden_size": "eight"})", R"(hidden_size = "eight": expected)"},
      {R"({"vocab_size": 1e30})", "vocab_size = 1e+30: expected"},
      {R"({"num_hidden_layers": 1000000})", "may have 4096 layers"},
      {R"({"intermediate_size": 7})", "[6, 8], but the model's configuration needs [7, 8]"},
      {R"({"num_hidden_layers": 2})", "model.layers.1.input_layernorm.weight: the model needs"},
      {R"({"tie_word_embeddings": false})", "lm_head.weight: the model needs"},
  };
  const Folder folder;
  write_llama(folder);
  for (const auto& [patch, expected] : cases) {
    folder.write("config.json", patched(llama_config(), Json::parse(patch)).dump());
    const std::string message = refusal(folder.path());
    INFO(patch << " gives " << message);
    CHECK((contains(message, folder.path().string()) && contains(message, expected)));
  }
}

TEST_CASE("A damaged safetensors file is refused", "[checkpoint]") {
  const auto with_norm = [](const char* entry) {
    return safetensors(llama_shapes(), {{"model.norm.weight", Json::parse(entry)}});
  };
  const auto with_first_norm = [](const char* entry) {
    return safetensors(llama_shapes(),
                       {{"model.layers.0.input_layernorm.weight", Json::parse(entry)}});
  };
  const std::string whole = safetensors(llama_shapes());
  const Cases cases{
      {whole + "x", "1 bytes follow the last tensor"},
      {raw(~std::uint64_t{0}) + whole.substr(8), "the header claims"},
      {raw<std::uint64_t>(2) + "[]", "not a JSON object"},
      {"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
      {with_norm(R"({"dtype": "F8_E4M3"})"), "tensor type F8_E4M3 is not supported"},
      {with_norm(R"({"dtype": "F16"})"), "32 bytes are not [8] of F16"},
      {with_norm(R"({"shape": [-8]})"), "lacks a valid"},
      {with_norm(R"({"data_offsets": [8, 18446744073709551615]})"), "are not within"},
      {with_first_norm(R"({"data_offsets": [4, 36]})"), "overlaps model.embed_tokens.weight"},
  };
  const Folder folder;
  for (const auto& [bytes, expected] : cases) {
    write_llama(folder, bytes);
    const std::string message = refusal(folder.path());
    INFO(message);
    CHECK((contains(message, "model.safetensors: ") && contains(message, expected)));
  }
  for (std::size_t size = 0; size < whole.size(); size += 7) {
    write_llama(folder, whole.substr(0, size));
    REQUIRE(contains(refusal(folder.path()), "download it again"));
  }
}

TEST_CASE("Shards are read through their index, and only from its folder", "[checkpoint]") {
  const Folder folder;
  Shapes shapes = llama_shapes();
  shapes.erase("model.norm.weight");
  folder.write("config.json", llama_config().dump());
  folder.write("a.safetensors", safetensors(shapes));
  folder.write("b.safetensors", safetensors({{"model.norm.weight", {8}}}));
  CHECK(contains(refusal(folder.path()), "model.safetensors.index.json lists"));
  const auto with_norm_in = [&](const char* shard) {
    const Json map{{"model.embed_tokens.weight", "a.safetensors"}, {"model.norm.weight", shard}};
    return folder.write("model.safetensors.index.json", Json{{"weight_map", map}}.dump());
  };
  CHECK(row_of(open_checkpoint(with_norm_in("b.safetensors")), "final_norm", 0, 8) ==
        counting(0, 8));
  CHECK(contains(refusal(with_norm_in("c.safetensors")),
                 R"("c.safetensors": this shard is missing)"));
  CHECK(contains(refusal(with_norm_in("../b.safetensors")), "plain file name"));
  folder.write("c.safetensors", safetensors(llama_shapes()));
  CHECK(contains(refusal(with_norm_in("c.safetensors")), "appears twice"));
}

TEST_CASE("Models in other formats are refused with what to use instead", "[checkpoint]") {
  const Cases cases{{"model.onnx", "ONNX"},
                    {"llama.pte", "ExecuTorch"},
                    {"weight_sharing_model_1_of_3.serialized.bin", "QNN"},
                    {"pytorch_model.bin", "save_pretrained"}};
  for (const auto& [name, expected] : cases) {
    const Folder folder;
    CHECK(contains(refusal(folder.write(name, "\x08\x07")), expected));
    folder.write("config.json", llama_config().dump());
    CHECK(contains(refusal(folder.path()), expected));
  }
  const Folder folder;
  CHECK(contains(refusal(folder.path()), "has no config.json"));
  CHECK(contains(refusal(folder.path() / "org/name"), "no such file or folder"));
  CHECK(contains(refusal(folder.write("notes.txt", "a")), "not a model in a known format"));
}

}  // namespace
}  // namespace vp_npu::test::checkpoints

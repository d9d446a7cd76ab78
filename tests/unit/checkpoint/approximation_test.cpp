#include "tests/support/catch.hpp"
#include "tests/unit/checkpoint/checkpoint_files.hpp"

namespace vp_npu::test::checkpoints {
namespace {

Json future_config(const char* patch = "{}") {
  return patched(patched(llama_config(), {{"model_type", "future"}}), Json::parse(patch));
}

Checkpoint approximated(const Json& config) {
  const Folder folder;
  folder.write("config.json", config.dump());
  folder.write("model.safetensors", safetensors(llama_shapes()));
  return open_checkpoint(folder.path(), /*approximates=*/true);
}

std::string listed_keys(const Checkpoint& model) {
  const std::string& notice = model.notices.at(1);
  return notice.substr(notice.rfind(": ") + 2);
}

TEST_CASE("An unknown family is approximated only on request, and without weights",
          "[checkpoint]") {
  const Folder folder;
  CHECK(contains(refusal(folder.write("config.json", future_config().dump())), "--approximate"));

  const Checkpoint model = approximated(future_config(
      R"({"transformers_version": "9.0", "bos_token_id": 1, "attention_dropout": 0.1,
          "rope_scaling": null, "kv_lora_rank": 4, "use_rope": false, "hidden_act": "xielu"})"));
  CHECK(value_of(model, "model.approximation") == true);
  CHECK(!model.weights);
  CHECK(contains(model.notices.at(0), "approximation"));
  CHECK(listed_keys(model) == "hidden_act, kv_lora_rank, use_rope");

  const Checkpoint known = approximated(llama_config());
  CHECK((known.weights && value_of(known, "model.approximation").is_null()));
  for (const char* key :
       {"num_layers", "hidden_dim", "num_heads", "num_kv_heads", "head_dim", "ffn_dim",
        "vocab_size", "activation", "norm", "biases", "tied_embeddings"}) {
    CAPTURE(key);
    const std::string name = std::string("model.") + key;
    CHECK(value_of(approximated(future_config()), name) == value_of(known, name));
  }
}

TEST_CASE("An approximation reads synonyms, windows and experts", "[checkpoint]") {
  const std::vector<std::pair<Json, const char*>> cases{
      {Json::parse(R"({"model_type": "gpt_bigcode", "n_layer": 3, "n_embd": 16, "n_head": 4,
           "n_inner": null, "n_positions": 9, "vocab_size": 5, "multi_query": true,
           "layer_norm_epsilon": 1e-5, "activation_function": "gelu_pytorch_tanh"})"),
       R"({"model.num_layers": 3, "model.ffn_dim": 64, "model.num_kv_heads": 1, "model.head_dim": 4,
           "model.max_positions": 9, "model.norm": "layer", "model.activation": "gelu_tanh"})"},
      {future_config(R"({"n_routed_experts": 16, "num_experts_per_tok": 3,
           "moe_intermediate_size": 2, "norm_topk_prob": false})"),
       R"({"model.num_experts": 16, "model.experts_per_token": 3, "model.ffn_dim": 2,
           "model.normalize_expert_weights": false})"},
      {future_config(R"({"num_hidden_layers": 2, "sliding_window": 4, "attention_bias": true,
           "layer_types": ["sliding_attention", "full_attention"],
           "rope_parameters": {"rope_type": "default", "rope_theta": 500}})"),
       R"({"prefill.attention.window": 4, "prefill.attention.full_every": 2,
           "model.biases": "attention", "model.rope_theta": 500})"},
      {future_config(R"({"sliding_window": 4, "use_sliding_window": false})"),
       R"({"prefill.attention.window": null})"}};
  for (const auto& [config, settings] : cases) {
    const Checkpoint model = approximated(config);
    CAPTURE(config.dump(), model.notices);
    CHECK(model.notices.size() == 1);
    const Json expected = Json::parse(settings);
    for (const auto& item : expected.items()) CHECK(value_of(model, item.key()) == item.value());
  }
}

TEST_CASE("An approximation takes the text model of a multimodal one", "[checkpoint]") {
  const Checkpoint model =
      approximated({{"model_type", "future_vl"},
                    {"text_config", future_config(R"({"layer_types": ["linear_attention"]})")},
                    {"vision_config", {{"depth", 2}}}});
  CHECK(value_of(model, "model.hidden_dim") == 8);
  CHECK(listed_keys(model) == "text_config.layer_types, vision_config");
}

TEST_CASE("An approximation names all the usual keys that are missing", "[checkpoint]") {
  const Json config =
      future_config(R"({"hidden_size": null, "intermediate_size": null, "num_experts": 4})");
  CHECK(contains(message_of<InputError>([&] { approximated(config); }),
                 "needs hidden_size, num_experts_per_tok, intermediate_size,"));
}

}  // namespace
}  // namespace vp_npu::test::checkpoints

#include "compiler/checkpoint/gguf_model.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

constexpr std::int64_t kMaxVocabulary = 1 << 30;

constexpr std::array<std::pair<const char*, const char*>, 9> kRefusedGgufOptions{{
    {"expert_shared_count", "a shared expert"},
    {"expert_shared_feed_forward_length", "a shared expert"},
    {"leading_dense_block_count", "a dense layer among layers of experts"},
    {"expert_weights_scale", "a scale on the experts' weights"},
    {"attention.max_alibi_bias", "ALiBi"},
    {"attention.clamp_kqv", "clamping of queries, keys and values"},
    {"embedding_scale", "a scale on the embeddings"},
    {"residual_scale", "a scale on the residual"},
    {"logit_scale", "a scale on the logits"},
}};

Given<std::string> family_of(const GgufFile& file) {
  const ConfigSection general = ConfigSection::of(file, "general.");
  if (const auto type = general.text("type", "model"); type.value != "model") {
    throw InputError(type.origin, "this file is no whole model", "give the model's own GGUF file");
  }
  const std::vector<std::string> families{"llama", "qwen2",  "qwen3",  "qwen3moe",
                                          "phi3",  "gemma2", "gemma3", "gpt2"};
  Given<std::string> family = general.text("architecture");
  if (std::find(families.begin(), families.end(), family.value) == families.end()) {
    throw InputError(family.origin, "this model family is not supported",
                     "use " + one_of(families) + ", or time its config.json with --approximate");
  }
  return family;
}

void refuse_gguf_options(const ConfigSection& config) {
  for (const auto& [key, what] : kRefusedGgufOptions) {
    if (config.enables(key)) refuse_option(config.origin(key), what);
  }
  if (const auto causal = config.flag("attention.causal", true); !causal.value) {
    refuse_option(causal.origin, "bidirectional attention");
  }
}

void add_gguf_shape(ModelDescription& model, const ConfigSection& config,
                    const TensorTable& table) {
  model.set("model.num_layers", config.count("block_count"));
  const std::int64_t hidden = model.set("model.hidden_dim", config.count("embedding_length"));
  const std::int64_t heads = model.set("model.num_heads", config.count("attention.head_count"));
  model.set("model.num_kv_heads", config.count("attention.head_count_kv", heads));
  const std::int64_t head_dim =
      model.set("model.head_dim", config.count("attention.key_length", hidden / heads));
  if (const auto value = config.count("attention.value_length", head_dim);
      value.value != head_dim) {
    refuse_option(value.origin, "a value width other than the keys'");
  }
  const char* expert_width = "expert_feed_forward_length";
  model.set("model.ffn_dim",
            config.count(config.enables(expert_width) ? expert_width : "feed_forward_length"));
  const StoredTensor& embedding = table.at("token_embd.weight");
  if (embedding.shape.size() != 2 || embedding.shape[0] < 1 ||
      embedding.shape[0] > kMaxVocabulary) {
    refuse_tensor(embedding, "this is not a matrix with a row for each token", kDownloadAgain);
  }
  model.set("model.vocab_size", embedding.shape[0], {table.source, embedding.name});
  model.set("model.max_positions", config.count("context_length"));
  model.set("model.norm_eps",
            config.positive(model.is_gpt2() ? "attention.layer_norm_epsilon"
                                            : "attention.layer_norm_rms_epsilon"));
  model.set("model.tied_embeddings", !table.has("output.weight"), {table.source, "output.weight"});
}

void add_gguf_experts(ModelDescription& model, const ConfigSection& config,
                      const std::string& family) {
  if (family != "qwen3moe" && !config.enables("expert_count")) return;
  if (family != "qwen3moe" && family != "llama")
    refuse_option(config.origin("expert_count"), "a mixture of experts outside llama and qwen3moe");
  constexpr std::int64_t kSoftmax = 1;
  if (const char* key = "expert_gating_func";
      config.enables(key) && config.count(key).value != kSoftmax)
    refuse_option(config.origin(key), "a router without a softmax");
  add_experts(model, config.count("expert_count"), config.count("expert_used_count"),
              config.flag("expert_weights_norm", true));
}

void add_gguf_biases(ModelDescription& model, const TensorTable& table) {
  const auto has = [&](const std::string& stem) { return table.has("blk.0." + stem + ".bias"); };
  const bool qkv = has("attn_q") || has("attn_qkv");
  const std::string attention = has("attn_output") ? "attention" : qkv ? "qkv" : "none";
  const std::string with_ffn = attention == "none" ? "ffn" : "all";
  const std::string biases = has("ffn_down") ? with_ffn : attention;
  // A family's own biases stay, so that a missing one is reported.
  if (model.is_gpt2() || biases == "none") return;
  model.set("model.biases", biases, {table.source, "blk.0.*.bias"});
}

void add_scales(ModelDescription& model, const ConfigSection& config) {
  const std::string family = model.text("model.architecture");
  const std::int64_t layers = model.count("model.num_layers");
  const bool gemma2 = family == "gemma2";
  if (config.enables("attention.scale")) {
    model.set("model.attention_scale", config.positive("attention.scale"));
  } else if ((gemma2 && layers == 46) || (family == "gemma3" && layers == 62)) {
    // Files omit query_pre_attn_scalar. It is the head's width, except in the 27B models.
    const double scalar = 1.0 * model.count("model.hidden_dim") / model.count("model.num_heads");
    model.set("model.attention_scale", 1 / std::sqrt(scalar), config.origin("block_count"));
  }
  const auto add_cap = [&](const char* name, const char* key, double gemma2_default) {
    if (config.enables(key) || (gemma2 && !config.has(key))) {
      model.set(name, config.positive(key, gemma2_default));
    }
  };
  add_cap("model.attention_softcap", "attn_logit_softcapping", 50);
  add_cap("model.logit_softcap", "final_logit_softcapping", 30);
}

void add_gguf_attention_span(ModelDescription& model, const ConfigSection& config) {
  const std::string family = model.text("model.architecture");
  const std::string window = "attention.sliding_window";
  const std::string pattern = "attention.sliding_window_pattern";
  if (config.has(window) ? !config.enables(window) : family != "gemma2") return;
  Given<std::int64_t> period{0, config.origin(pattern)};
  if (config.is_list(pattern)) {
    period = period_of(model, config.flags(pattern), period.origin);
  } else if (config.enables(pattern)) {
    period = config.count(pattern);
  } else if (!config.has(pattern) && model.is_gemma()) {
    period.value = family == "gemma2" ? 2 : 6;
  }
  add_windows(model, config.count(window, 4096), period);
}

Given<std::vector<float>> divisors_in(const StoredTensor& tensor, std::int64_t pairs) {
  const TensorData data = checked_data(tensor, {pairs});
  std::vector<float> divisors(pairs);
  data.type->decode(data.bytes(), pairs, divisors.data());
  return {divisors, {data.file->path(), tensor.name}};
}

void add_rope_scaling(ModelDescription& model, const ConfigSection& config,
                      const TensorTable& table) {
  const auto [type, origin] = config.text("rope.scaling.type", "linear");
  if (type != "none" && type != "linear" && type != "longrope") {
    throw InputError(origin, "this rotary scaling is not supported",
                     "use a model with none, or with linear, llama3 or longrope");
  }
  const char* key = config.has("rope.scaling.factor") ? "rope.scaling.factor" : "rope.scale_linear";
  const bool linear = type == "linear" && config.enables(key) && config.positive(key).value != 1;
  const bool longrope = type == "longrope" || table.has("rope_factors_short.weight");
  const Given<double> attention_factor = config.positive("rope.scaling.attn_factor", 1);
  if (longrope || table.has("rope_freqs.weight")) {
    if (linear) refuse_option(config.origin(key), "linear scaling on top of per-frequency scaling");
    const StoredTensor& tensor =
        table.at(longrope ? "rope_factors_short.weight" : "rope_freqs.weight");
    add_rope_divisors(model, divisors_in(tensor, model.count("model.rotary_dim") / 2),
                      attention_factor);
    if (longrope)
      limit_to_short_context(model, config.count("rope.scaling.original_context_length"));
  } else if (attention_factor.value != 1) {
    refuse_option(attention_factor.origin, "an attention factor without longrope");
  } else if (linear) {
    model.set("model.rope_scaling.type", type, origin);
    model.set("model.rope_scaling.factor", config.positive(key));
  }
}

void add_rotary(ModelDescription& model, const ConfigSection& config, const TensorTable& table) {
  model.set("model.rope_theta", config.positive("rope.freq_base", kDefaultTheta));
  add_rotary_dim(model, config.count("rope.dimension_count", model.count("model.head_dim")));
  if (model.text("model.architecture") == "gemma3") {
    model.set("model.local_rope_theta", config.positive("rope.freq_base_swa", kDefaultTheta));
  }
  add_rope_scaling(model, config, table);
}

}  // namespace

TensorTable gguf_tensors(const GgufFile& file) {
  if (file.integer("split.count").value_or(1) > 1) {
    throw InputError(file.origin("split.count"), "a GGUF split into several files is not supported",
                     "join them with llama-gguf-split --merge");
  }
  TensorTable table{file.file()->path()};
  for (const GgufTensor& tensor : file.tensors()) {
    table.add({file.file(), tensor.name, ggml_type_name(tensor.type), tensor.shape, tensor.offset});
  }
  return table;
}

ModelDescription describe_gguf_model(const GgufFile& file, const TensorTable& table) {
  ModelDescription model;
  const auto [family, origin] = family_of(file);
  model.set("model.architecture", family == "qwen3moe" ? "qwen3" : family, origin);
  const ConfigSection config = ConfigSection::of(file, family + ".");
  refuse_gguf_options(config);
  add_gguf_shape(model, config, table);
  add_family_options(model);
  add_gguf_experts(model, config, family);
  add_gguf_biases(model, table);
  add_scales(model, config);
  add_gguf_attention_span(model, config);
  if (!model.is_gpt2()) add_rotary(model, config, table);
  for (const char* token : {"eos", "eot", "eom"}) {
    const auto id = file.integer(std::string("tokenizer.ggml.") + token + "_token_id");
    if (id) add_stop_tokens(model, {static_cast<double>(*id)});
  }
  return model;
}

}  // namespace vp_npu

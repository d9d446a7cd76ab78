#include <cmath>
#include <fmt/core.h>

#include "compiler/workload/families.hpp"
#include "compiler/workload/section_readers.hpp"
#include "compiler/workload/workload_keys.hpp"

namespace vp_npu {
namespace {

constexpr std::int64_t kAssumedVocabulary = 32000;

void check_heads(const ModelShape& model, const WorkloadValues& values) {
  if (model.heads % model.kv_heads != 0) {
    throw InputError(values.origin("model.num_kv_heads"),
                     fmt::format("it does not divide model.num_heads = {}", model.heads),
                     "give each KV head the same number of query heads");
  }
  if (model.heads * model.head_dim > kMaxDimension) {
    throw InputError(values.origin("model.head_dim"),
                     fmt::format("with model.num_heads = {} the queries are over {} wide",
                                 model.heads, kMaxDimension),
                     "use fewer or smaller heads");
  }
}

void read_shape(WorkloadValues& values, ModelShape& model) {
  model.layers = values.integer("model.num_layers");
  model.hidden_dim = values.integer("model.hidden_dim");
  model.heads = values.integer("model.num_heads");
  model.ffn_dim = values.integer("model.ffn_dim");
  if (!values.has("model.head_dim") && model.hidden_dim % model.heads != 0) {
    throw InputError(values.origin("model.num_heads"),
                     fmt::format("it does not divide model.hidden_dim = {}", model.hidden_dim),
                     "change one of them, or give model.head_dim");
  }
  if (!values.has("model.vocab_size"))
    values.notice(fmt::format("model.vocab_size is not given: assumed {}", kAssumedVocabulary));
  values.assume("model.head_dim", model.hidden_dim / model.heads);
  values.assume("model.num_kv_heads", model.heads);
  values.assume("model.vocab_size", kAssumedVocabulary);
  model.head_dim = values.integer("model.head_dim");
  model.kv_heads = values.integer("model.num_kv_heads");
  model.vocab_size = values.integer("model.vocab_size");
  model.max_positions = values.find<std::int64_t>("model.max_positions").value_or(0);
  model.tied_embeddings = values.flag("model.tied_embeddings");
  check_heads(model, values);
}

void read_blocks(WorkloadValues& values, ModelShape& model) {
  model.norm = values.choice<Norm>("model.norm");
  model.norm_eps = values.real("model.norm_eps");
  model.qk_norm = values.flag("model.qk_norm");
  model.post_norms = values.flag("model.post_norms");
  model.nonlinearity = values.choice<Nonlinearity>("model.activation");
  const std::string biases = values.text("model.biases");
  const bool attention = biases == "attention" || biases == "all";
  model.biases = {attention || biases == "qkv", attention, biases == "ffn" || biases == "all"};

  values.assume("model.attention_scale", 1 / std::sqrt(model.head_dim));
  model.embedding_scale = values.real("model.embedding_scale");
  model.attention_scale = values.real("model.attention_scale");
  model.attention_softcap = values.real("model.attention_softcap");
  model.logit_softcap = values.real("model.logit_softcap");
}

void require(const WorkloadValues& values, const std::string& key, const std::string& by) {
  if (!values.has(key)) throw InputError(values.origin(by), "it needs " + key, "add that key");
}

RopeScaling read_rope_scaling(WorkloadValues& values) {
  using Type = RopeScaling::Type;
  const std::string section = "model.rope_scaling.";
  RopeScaling scaling{values.choice<Type>(section + "type")};
  const auto read = [&](const char* name, bool is_used, auto& value) {
    if (!is_used) {
      values.ignore(section + name, section + "type is " + values.text(section + "type"));
      return;
    }
    require(values, section + name, section + "type");
    value = *values.find<std::decay_t<decltype(value)>>(section + name);
  };
  const bool llama3 = scaling.type == Type::kLlama3;
  read("factor", llama3 || scaling.type == Type::kLinear, scaling.factor);
  read("low_freq_factor", llama3, scaling.low_freq_factor);
  read("high_freq_factor", llama3, scaling.high_freq_factor);
  read("original_max_positions", llama3, scaling.original_max_positions);
  scaling.attention_factor = values.find<double>(section + "attention_factor").value_or(1);
  if (scaling.high_freq_factor < scaling.low_freq_factor) {
    throw InputError(values.origin(section + "high_freq_factor"), "it is below low_freq_factor",
                     "swap the two");
  }
  return scaling;
}

void read_positions(WorkloadValues& values, ModelShape& model) {
  model.learned_positions = values.flag("model.learned_positions");
  model.rotary = values.flag("model.rotary_embedding");
  if (!model.rotary) {
    if (values.real("model.rope_theta") != model.rope_theta)
      values.ignore("model.rope_theta", "model.rotary_embedding is false");
    if (values.text("model.rope_scaling.type") != "none")
      values.ignore("model.rope_scaling.type", "model.rotary_embedding is false");
    values.ignore("model.rotary_dim", "model.rotary_embedding is false");
    return;
  }
  const std::string key = values.has("model.rotary_dim") ? "model.rotary_dim" : "model.head_dim";
  model.rotary_dim = values.integer(key);
  if (model.rotary_dim % 2 != 0) {
    throw InputError(values.origin(key), "rotary embedding turns pairs of values",
                     "make " + key + " even, or set model.rotary_embedding to false");
  }
  if (model.rotary_dim > model.head_dim) {
    throw InputError(values.origin(key),
                     fmt::format("it is wider than model.head_dim = {}", model.head_dim),
                     "lower it");
  }
  values.assume("model.rotary_dim", model.rotary_dim);
  model.rope_theta = values.real("model.rope_theta");
  model.rope_scaling = read_rope_scaling(values);
  if (model.windows.positions != 0)
    model.local_rope_theta = values.find<double>("model.local_rope_theta").value_or(0);
}

}  // namespace

Windows read_windows(WorkloadValues& values) {
  if (values.text("prefill.attention.mode") == "full") {
    for (const char* key :
         {"prefill.attention.window", "prefill.attention.full_every", "model.local_rope_theta"})
      values.ignore(key, "prefill.attention.mode is full");
    return {};
  }
  require(values, "prefill.attention.window", "prefill.attention.mode");
  values.assume("prefill.attention.full_every", std::int64_t{0});
  return {values.integer("prefill.attention.window"),
          values.integer("prefill.attention.full_every")};
}

ModelShape read_model(WorkloadValues& values) {
  assume_family_options(values);
  ModelShape model{values.text("model.architecture")};
  read_shape(values, model);
  read_blocks(values, model);
  model.experts = read_experts(values, model);
  model.windows = read_windows(values);
  read_positions(values, model);
  return model;
}

}  // namespace vp_npu

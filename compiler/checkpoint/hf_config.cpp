#include "compiler/checkpoint/hf_config.hpp"

#include <array>
#include <cmath>

#include "compiler/checkpoint/hf_approximation.hpp"
#include "compiler/checkpoint/hf_experts.hpp"
#include "compiler/checkpoint/hf_rotary.hpp"
#include "compiler/checkpoint/hf_whisper.hpp"
#include "compiler/checkpoint/other_formats.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

// What transformers assumes for keys that a file leaves out. 0 derives a value from the others.
struct Defaults {
  std::string_view model_type;
  const char* family;
  std::int64_t layers, hidden, heads, kv_heads, head_dim, ffn, vocab, positions;
  double norm_eps;
  double eos;  // -1 for none
};

// clang-format off
constexpr std::array<Defaults, 10> kDefaults{{
    {"llama",       "llama",  32, 4096, 32,  0,   0, 11008,  32000,   2048, 1e-6,     2},
    {"mistral",     "llama",  32, 4096, 32,  8,   0, 14336,  32000, 131072, 1e-6,     2},
    {"mixtral",     "llama",  32, 4096, 32,  8,   0, 14336,  32000, 131072, 1e-5,     2},
    {"qwen2",       "qwen2",  32, 4096, 32, 32,   0, 22016, 151936,  32768, 1e-6,    -1},
    {"qwen3",       "qwen3",  32, 4096, 32, 32, 128, 22016, 151936,  32768, 1e-6,    -1},
    {"qwen3_moe",   "qwen3",  24, 2048, 32,  4,   0,  6144, 151936,  32768, 1e-6,    -1},
    {"phi3",        "phi3",   32, 3072, 32,  0,   0,  8192,  32064,   4096, 1e-5, 32000},
    {"gemma2",      "gemma2", 26, 2304,  8,  4, 256,  9216, 256000,   8192, 1e-6,     1},
    {"gemma3_text", "gemma3", 26, 2304,  8,  4, 256,  9216, 262208, 131072, 1e-6,     1},
    {"gpt2",        "gpt2",   12,  768, 12,  0,   0,     0,  50257,   1024, 1e-5, 50256},
}};
// clang-format on
constexpr std::int64_t kDefaultWindow = 4096;

constexpr std::array<std::pair<const char*, const char*>, 6> kRefusedOptions{{
    {"add_cross_attention", "cross-attention"},
    {"use_bidirectional_attention", "bidirectional attention"},
    {"scale_attn_by_inverse_layer_idx", "an attention scale for each layer"},
    {"rope_interleaved", "interleaved rotary embedding"},
    {"per_layer_config", "a configuration for each layer"},
    {"pruned_heads", "pruning of heads"},
}};

const Defaults* defaults_of(const std::string& model_type) {
  for (const Defaults& defaults : kDefaults) {
    if (defaults.model_type == model_type) return &defaults;
  }
  return nullptr;
}

[[noreturn]] void refuse_family(const Origin& origin) {
  std::vector<std::string> types{"gemma3", "whisper"};
  for (const Defaults& defaults : kDefaults) types.emplace(types.end() - 2, defaults.model_type);
  throw InputError(origin, "this model family is not supported",
                   "add --approximate to time a model of its shape, or use " + one_of(types));
}

void refuse_options(const ConfigSection& config) {
  if (config.enables("quantization_config")) {
    throw InputError(
        config.origin("quantization_config"),
        "quantised Hugging Face checkpoints are not supported",
        "use the unquantised model or a GGUF file; model.weight_precision quantises it");
  }
  for (const auto& [key, what] : kRefusedOptions) {
    if (config.enables(key)) refuse_option(config.origin(key), what);
  }
  if (const auto causal = config.flag("is_causal", true); !causal.value) {
    refuse_option(causal.origin, "bidirectional attention");
  }
}

void add_shape(ModelDescription& model, const ConfigSection& config, const Defaults& defaults) {
  const auto key = [&](const char* usual, const char* gpt2) {
    return model.is_gpt2() && !config.has(usual) ? gpt2 : usual;
  };
  // An explicit null asks for the derived value, even where the family has a default.
  const auto derived = [&](const char* name, std::int64_t by_default, std::int64_t from_others) {
    return config.count(name, by_default == 0 || config.is_null(name) ? from_others : by_default);
  };
  model.set("model.num_layers", config.size(key("num_hidden_layers", "n_layer"), defaults.layers));
  const std::int64_t hidden =
      model.set("model.hidden_dim", config.size(key("hidden_size", "n_embd"), defaults.hidden));
  const std::int64_t heads = model.set(
      "model.num_heads", config.size(key("num_attention_heads", "n_head"), defaults.heads));
  model.set("model.num_kv_heads", derived("num_key_value_heads", defaults.kv_heads, heads));
  model.set("model.head_dim", derived("head_dim", defaults.head_dim, hidden / heads));
  model.set("model.ffn_dim", model.is_gpt2() ? config.count("n_inner", 4 * hidden)
                                             : config.size("intermediate_size", defaults.ffn));
  model.set("model.vocab_size", config.size("vocab_size", defaults.vocab));
  model.set("model.max_positions",
            config.count(key("max_position_embeddings", "n_positions"), defaults.positions));
  model.set(
      "model.norm_eps",
      config.positive(model.is_gpt2() ? "layer_norm_epsilon" : "rms_norm_eps", defaults.norm_eps));
}

void add_activation(ModelDescription& model, const ConfigSection& config) {
  const bool gated = !model.is_gpt2();
  const auto [name, origin] = !gated ? config.text("activation_function", "gelu_new")
                              : model.is_gemma()
                                  ? config.text("hidden_activation", "gelu_pytorch_tanh")
                                  : config.text("hidden_act", "silu");
  std::string activation;
  if (name == "gelu_new" || name == "gelu_pytorch_tanh" || name == "gelu_fast") {
    activation = gated ? "geglu" : "gelu_tanh";
  } else if (gated && (name == "silu" || name == "swish")) {
    activation = "swiglu";
  } else if (!gated && name == "gelu") {
    activation = "gelu";
  } else {
    throw InputError(
        origin, "this activation is not supported",
        gated ? "use a model with silu or gelu_pytorch_tanh" : "use a model with gelu_new or gelu");
  }
  model.set("model.activation", activation, origin);
}

void add_biases(ModelDescription& model, const ConfigSection& config, std::string_view model_type) {
  if (model_type != "llama" && model_type != "qwen3" && model_type != "qwen3_moe" &&
      !model.is_gemma())
    return;
  const auto [attention, origin] = config.flag("attention_bias", false);
  if (const auto ffn = config.flag("mlp_bias", false); ffn.value && model_type == "llama") {
    model.set("model.biases", std::string(attention ? "all" : "ffn"), ffn.origin);
  } else if (attention) {
    model.set("model.biases", std::string("attention"), origin);
  }
}

void add_gemma_scales(ModelDescription& model, const ConfigSection& config) {
  const auto [scalar, origin] = config.positive("query_pre_attn_scalar", 256);
  model.set("model.attention_scale", 1 / std::sqrt(scalar), origin);
  const bool gemma2 = model.text("model.architecture") == "gemma2";
  const auto cap = [&](const char* key, double gemma2_default) {
    return config.positive(key, gemma2 && !config.is_null(key) ? gemma2_default : 0);
  };
  model.set("model.logit_softcap", cap("final_logit_softcapping", 30));
  const Given<double> attention_cap = cap("attn_logit_softcapping", 50);
  if (gemma2) {
    model.set("model.attention_softcap", attention_cap);
  } else if (attention_cap.value != 0) {
    model.notices.push_back(origin.source +
                            ": attn_logit_softcapping has no effect in gemma3, as in transformers");
  }
}

Given<std::int64_t> window_period(const ModelDescription& model, const ConfigSection& config) {
  const std::string family = model.text("model.architecture");
  std::vector<bool> windowed;
  if (config.has("layer_types")) {
    for (const std::string& type : config.texts("layer_types")) {
      if (type != "sliding_attention" && type != "full_attention") {
        refuse_option(config.origin("layer_types"), "a layer of type " + printable(type));
      }
      windowed.push_back(type == "sliding_attention");
    }
    return period_of(model, windowed, config.origin("layer_types"));
  }
  if (starts_with(family, "qwen")) {
    const std::string key = "max_window_layers";
    const std::int64_t full =
        config.has(key) && !config.enables(key) ? 0 : config.count(key, 28).value;
    for (std::int64_t layer = 0; layer < model.count("model.num_layers"); ++layer) {
      windowed.push_back(layer >= full);
    }
    return period_of(model, windowed, config.origin(key));
  }
  if (family == "gemma3") return config.count("sliding_window_pattern", 6);
  return {family == "gemma2" ? 2 : 0, model.at("model.architecture").origin};
}

void add_attention_span(ModelDescription& model, const ConfigSection& config,
                        std::string_view model_type) {
  if (model_type == "llama" || model_type == "gpt2" || config.is_null("sliding_window")) return;
  if ((model_type == "phi3" || model_type == "mixtral") && !config.has("sliding_window")) return;
  const bool qwen = starts_with(model.text("model.architecture"), "qwen");
  if (qwen && !config.flag("use_sliding_window", false).value) return;
  const Given<std::int64_t> window = config.count("sliding_window", kDefaultWindow);
  // These two models give every layer the window, whatever their other keys say.
  if (model.has_experts()) return add_windows(model, window, {0, window.origin});
  add_windows(model, window, window_period(model, config));
}

}  // namespace

ModelDescription describe_hf_model(const ConfigSection& file, bool approximates) {
  if (!file.has("model_type")) {
    throw InputError(file.origin("model_type"), "the key is missing, so this describes no model",
                     kUseCheckpoint);
  }
  Given<std::string> model_type = file.text("model_type");
  if (model_type.value == "whisper") {
    refuse_options(file);
    return describe_whisper(file);
  }
  const bool multimodal = model_type.value == "gemma3";
  if (multimodal) model_type.value = "gemma3_text";
  const ConfigSection config = multimodal ? file.section("text_config") : file;
  const Defaults* known = defaults_of(model_type.value);
  if (known == nullptr && approximates) return approximate_hf_model(file);
  if (known == nullptr) refuse_family(model_type.origin);
  const Defaults& defaults = *known;
  refuse_options(file);
  refuse_options(config);
  // Keys that a multimodal model may have at either level.
  const auto holder = [&](const char* key) -> const ConfigSection& {
    return file.has(key) ? file : config;
  };

  ModelDescription model;
  if (multimodal) {
    model.notices.push_back(model_type.origin.source +
                            ": only the text model of this multimodal checkpoint is used");
  }
  model.set("model.architecture", std::string(defaults.family), model_type.origin);
  add_shape(model, config, defaults);
  model.set("model.tied_embeddings",
            holder("tie_word_embeddings")
                .flag("tie_word_embeddings", model.is_gpt2() || model.is_gemma()));
  add_family_options(model);
  add_hf_experts(model, config, defaults.model_type);
  add_activation(model, config);
  add_biases(model, config, defaults.model_type);
  add_attention_span(model, config, defaults.model_type);
  if (model.is_gemma()) add_gemma_scales(model, config);
  if (!model.is_gpt2()) {
    add_hf_rotary(model, config);
  } else if (const auto scaled = config.flag("scale_attn_weights", true); !scaled.value) {
    model.set("model.attention_scale", 1.0, scaled.origin);
  }
  const ConfigSection& eos = holder("eos_token_id");
  const bool stated = eos.has("eos_token_id") || eos.is_null("eos_token_id");
  add_stop_tokens(model, stated ? eos.numbers("eos_token_id") : std::vector{defaults.eos});
  return model;
}

}  // namespace vp_npu

#include "compiler/checkpoint/hf_approximation.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <set>

#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

using namespace std::string_literals;
using Names = std::vector<std::string>;  // of one key, the usual one first

bool contains(const std::string& text, const char* part) {
  return text.find(part) != std::string::npos;
}

// Keys about training, generation or the file itself, which say nothing of a layer's work.
bool is_bookkeeping(const std::string& key) {
  static const std::set<std::string> kWhole{"architectures",
                                            "auto_map",
                                            "dtype",
                                            "gradient_checkpointing",
                                            "id2label",
                                            "label2id",
                                            "model_type",
                                            "pretraining_tp",
                                            "return_dict",
                                            "router_jitter_noise",
                                            "task_specific_params",
                                            "tokenizer_class",
                                            "torch_dtype",
                                            "transformers_version",
                                            "use_cache"};
  const auto parts = {"_token_id", "dropout", "pdrop", "initializer_", "init_std", "_loss_"};
  return kWhole.count(key) > 0 || starts_with(key, "_") || starts_with(key, "summary_") ||
         starts_with(key, "output_") ||
         std::any_of(parts.begin(), parts.end(),
                     [&](const char* part) { return contains(key, part); });
}

class Approximation {
 public:
  explicit Approximation(const ConfigSection& file) : file_(file), config_(file) {
    for (const char* key : {"text_config", "llm_config", "language_config"}) {
      if (!file.has(key)) continue;
      config_ = file.section(key);
      nested_key_ = key;
      break;
    }
  }

  ModelDescription describe() {
    const Origin origin = file_.origin("model_type");
    model_.set("model.architecture", "llama"s, origin);
    model_.set("model.approximation", true, origin);
    read_shape();
    add_family_options(model_);
    read_norms();
    read_activation();
    read_biases();
    read_positions();
    read_windows();
    add_notices();
    return model_;
  }

 private:
  // The first of the names that the file has, which then counts as understood. Else the usual one.
  std::string find(const Names& names) {
    const auto found = std::find_if(names.begin(), names.end(),
                                    [&](const std::string& name) { return config_.has(name); });
    if (found == names.end()) return names.front();
    understood_.insert(*found);
    return *found;
  }

  Given<std::int64_t> required(const Names& names) {
    const std::string key = find(names);
    if (!config_.has(key)) missing_.push_back(config_.origin(key).key);
    return config_.count(key, 1);
  }

  void read_shape() {
    model_.set("model.num_layers",
               required({"num_hidden_layers", "n_layer", "n_layers", "num_layers"}));
    const std::int64_t hidden = model_.set(
        "model.hidden_dim", required({"hidden_size", "n_embd", "n_embed", "d_model", "dim"}));
    const std::int64_t heads = model_.set(
        "model.num_heads", required({"num_attention_heads", "n_head", "n_heads", "num_heads"}));
    model_.set("model.vocab_size", required({"vocab_size", "padded_vocab_size", "n_vocab"}));
    read_ffn(hidden);
    if (!missing_.empty()) {
      throw InputError(
          file_.origin("model_type"),
          fmt::format("an approximation needs {}, which the file lacks", fmt::join(missing_, ", ")),
          "add them to a copy of it, or describe the model in a workload");
    }
    const std::string kv_heads = find({"num_key_value_heads", "num_kv_heads", "n_kv_heads",
                                       "n_head_kv", "multi_query_group_num"});
    const bool has_one = !config_.has(kv_heads) && config_.enables(find({"multi_query"}));
    model_.set("model.num_kv_heads", config_.count(kv_heads, has_one ? 1 : heads));
    model_.set("model.head_dim",
               config_.count(find({"head_dim", "head_size", "kv_channels"}), hidden / heads));
    // transformers long left this key out of the file where it was true.
    const std::string tied = find({"tie_word_embeddings"});
    model_.set("model.tied_embeddings", (config_.has(tied) ? config_ : file_).flag(tied, true));
  }

  void read_ffn(std::int64_t hidden) {
    Names widths{"intermediate_size", "ffn_dim", "ffn_hidden_size", "n_inner", "d_ff"};
    const std::string experts =
        find({"num_local_experts", "num_experts", "n_routed_experts", "moe_num_experts"});
    if (config_.enables(experts) && config_.count(experts).value > 1) {
      add_experts(model_, config_.count(experts),
                  required({"num_experts_per_tok", "num_experts_per_token", "experts_per_token",
                            "moe_topk", "moe_k"}),
                  config_.flag(find({"norm_topk_prob"}), true));
      find(widths);  // that of a dense layer, which is no news
      if (config_.has("moe_intermediate_size")) widths = {"moe_intermediate_size"};
    }
    // In GPT-2's descendants, null stands for four times the hidden width.
    const bool is_derived = !config_.has(find(widths)) && config_.is_null("n_inner");
    model_.set("model.ffn_dim",
               is_derived ? config_.count("n_inner", 4 * hidden) : required(widths));
  }

  void read_norms() {
    const std::string key =
        find({"rms_norm_eps", "norm_eps", "layer_norm_eps", "layer_norm_epsilon", "norm_epsilon"});
    const Given<double> epsilon = config_.positive(key, 1e-5);
    model_.set("model.norm_eps", epsilon);
    if (starts_with(key, "layer_norm") || key == "norm_epsilon")
      model_.set("model.norm", "layer"s, epsilon.origin);
    model_.set("model.qk_norm", config_.flag(find({"use_qk_norm", "qk_layernorm"}), false));
  }

  // No key says whether the FFN has a gate. SiLU nearly always has one, GELU has one where the
  // norms are RMS, and ReLU has none.
  void read_activation() {
    const std::string key =
        find({"hidden_act", "hidden_activation", "activation_function", "activation"});
    const auto [name, origin] =
        config_.text(key, model_.text("model.norm") == "rms" ? "silu" : "gelu");
    const bool is_silu = name == "silu" || name == "swish" || name == "swiglu";
    const bool is_gelu = contains(name, "gelu") || name == "geglu";
    if (!is_silu && !is_gelu) understood_.erase(key);
    const bool gated = model_.has_experts() || name == "geglu" ||
                       (!contains(name, "relu") && model_.text("model.norm") == "rms");
    model_.set("model.activation", is_silu ? "swiglu"s : gated ? "geglu"s : "gelu_tanh"s, origin);
  }

  void read_biases() {
    const auto [everywhere, origin] =
        config_.flag(find({"use_bias", "bias", "enable_bias"}), false);
    const bool qkv = config_.flag(find({"qkv_bias", "use_qkv_bias", "add_qkv_bias"}), false).value;
    const bool attention = config_.flag(find({"attention_bias"}), everywhere).value;
    const bool ffn = !model_.has_experts() && config_.flag(find({"mlp_bias"}), everywhere).value;
    const char* biases = attention ? "attention" : qkv ? "qkv" : "none";
    if (ffn) biases = attention || qkv ? "all" : "ffn";
    model_.set("model.biases", std::string(biases), origin);
  }

  void read_positions() {
    const std::string positions = find({"max_position_embeddings", "n_positions", "max_seq_len",
                                        "max_sequence_length", "seq_length", "n_ctx"});
    if (config_.has(positions)) model_.set("model.max_positions", config_.count(positions));
    const ConfigSection rope = config_.section("rope_parameters");
    const Names keys = rope.keys();
    const auto is_plain = [&](const std::string& key) {
      return key == "rope_theta" ||
             (key == "rope_type" && rope.text(key, "default").value == "default");
    };
    if (std::all_of(keys.begin(), keys.end(), is_plain)) understood_.insert("rope_parameters");
    model_.set("model.rope_theta",
               rope.has("rope_theta")
                   ? rope.positive("rope_theta")
                   : config_.positive(find({"rope_theta", "rotary_emb_base"}), 1e4));
  }

  // A pattern that the compiler cannot follow leaves all layers with full attention.
  void read_windows() {
    const std::string window = "sliding_window";
    const bool is_used =
        config_.flag(find({"use_sliding_window"}), true).value && config_.enables(window);
    const std::vector<std::string> types = config_.texts("layer_types");
    const std::size_t period =
        std::find(types.begin(), types.end(), "full_attention") - types.begin() + 1;
    for (std::size_t layer = 0; layer < types.size(); ++layer) {
      if (types[layer] != ((layer + 1) % period == 0 ? "full_attention" : "sliding_attention"))
        return;
    }
    understood_.insert({window, "layer_types"});
    if (!is_used) {
      understood_.insert("max_window_layers");
      return;
    }
    Given<std::int64_t> full_every{period > types.size() ? 0 : static_cast<std::int64_t>(period),
                                   config_.origin("layer_types")};
    if (types.empty()) full_every = config_.count(find({"sliding_window_pattern"}), 0);
    add_windows(model_, config_.count(window), full_every);
  }

  Names not_understood() const {
    Names keys;
    for (const std::string& key : config_.keys()) {
      if (config_.has(key) && understood_.count(key) == 0 && !is_bookkeeping(key))
        keys.push_back(config_.origin(key).key);
    }
    if (nested_key_.empty()) return keys;
    for (const std::string& key : file_.keys()) {
      if (file_.has(key) && key != nested_key_ && key != "tie_word_embeddings" &&
          !is_bookkeeping(key))
        keys.push_back(file_.origin(key).key);
    }
    return keys;
  }

  void add_notices() {
    const Origin origin = file_.origin("model_type");
    model_.notices.push_back(fmt::format(
        "{}: model_type {} is not known, so this is an approximation, for timing only: a decoder "
        "with rotary embedding, {} norms, {} and {} embeddings",
        origin.source, origin.value, model_.text("model.norm") == "rms" ? "RMS" : "layer",
        model_.has_experts()                             ? "experts in every layer"
        : model_.text("model.activation") == "gelu_tanh" ? "an FFN without a gate"
                                                         : "a gated FFN",
        model_.flag("model.tied_embeddings") ? "tied" : "untied"));
    if (const Names keys = not_understood(); !keys.empty()) {
      model_.notices.push_back(
          fmt::format("{}: these keys were not understood, and have no effect: {}", origin.source,
                      fmt::join(keys, ", ")));
    }
  }

  const ConfigSection& file_;
  ConfigSection config_;  // the text model's
  std::string nested_key_;
  std::set<std::string> understood_;
  Names missing_;
  ModelDescription model_;
};

}  // namespace

ModelDescription approximate_hf_model(const ConfigSection& file) {
  return Approximation(file).describe();
}

}  // namespace vp_npu

#include "compiler/checkpoint/hf_experts.hpp"

namespace vp_npu {
namespace {

void refuse_other_layers(const ModelDescription& model, const ConfigSection& config) {
  const char* dense = "a dense layer among layers of experts";
  if (const auto step = config.count("decoder_sparse_step", 1); step.value != 1)
    refuse_option(step.origin, dense);
  for (const double layer : config.numbers("mlp_only_layers")) {
    if (layer >= 0 && layer < model.count("model.num_layers"))
      refuse_option(config.origin("mlp_only_layers"), dense);
  }
  for (const char* key : {"shared_expert_intermediate_size", "n_shared_experts"}) {
    if (config.enables(key)) refuse_option(config.origin(key), "a shared expert");
  }
}

}  // namespace

void add_hf_experts(ModelDescription& model, const ConfigSection& config,
                    std::string_view model_type) {
  // transformers takes either name in both models.
  const char* count = config.has("num_experts") ? "num_experts" : "num_local_experts";
  if (model_type == "mixtral") {
    add_experts(model, config.count(count, 8), config.count("num_experts_per_tok", 2),
                {true, model.at("model.architecture").origin});
  } else if (model_type == "qwen3_moe") {
    model.set("model.ffn_dim", config.count("moe_intermediate_size", 768));
    add_experts(model, config.count(count, 128), config.count("num_experts_per_tok", 8),
                config.flag("norm_topk_prob", false));
  } else if (config.enables(count)) {
    refuse_option(config.origin(count), "a mixture of experts outside mixtral and qwen3_moe");
  }
  if (model.has_experts()) refuse_other_layers(model, config);
}

}  // namespace vp_npu

#include "tests/system/any_trial.hpp"

#include <fmt/format.h>

namespace vp_npu::test {
namespace {

std::string one_of(const char* key, const SettingList& choices) {
  return setting(key, pick_one(choices));
}

SettingList any_model() {
  const std::int64_t kv_heads = pick(1, 3);
  const bool rotary = pick(0, 3) != 0;
  return {
      setting("model.num_layers", pick(1, 3)),
      setting("model.hidden_dim", pick(9, 300)),
      setting("model.num_kv_heads", kv_heads),
      setting("model.num_heads", kv_heads * pick(1, 5)),
      setting("model.rotary_embedding", rotary),
      setting("model.head_dim", pick(1, 25) * (rotary ? 2 : 1)),
      setting("model.ffn_dim", pick(1, 400)),
      setting("model.vocab_size", pick(2, 700)),
      setting("model.tied_embeddings", pick(0, 1) == 1),
      setting("prefill.max_seq_len", pick(0, 4) == 0 ? 1 : pick(2, 70)),
      setting("prefill.chunk_tokens", pick(0, 1) * pick(1, 30)),
      setting("decode.max_new_tokens", pick(0, 3)),
      one_of("decode.batch", {"1", "1", "1", "2", "5"}),
      one_of("decode.kv_read_stride_bytes", {"null", "null", "512", "1000"}),
      one_of("compiler.fusion", {"true", "true", "true", "false"}),
      one_of("constraints.prefill_tile_policy", {"max_throughput", "min_latency", "min_energy"}),
      one_of("constraints.decode_tile_policy", {"max_throughput", "min_latency", "min_energy"})};
}

SettingList any_precisions() {
  const auto weights = pick_one<std::string>({"int4", "int8", "fp16", "bf16", "fp32"});
  SettingList settings{setting("model.weight_precision", weights),
                       one_of("model.lm_head_precision", {"null", "null", "int4", "int8", "fp16"}),
                       one_of("model.activation_precision", {"fp32", "fp32", "fp16", "bf16"}),
                       one_of("model.kv_cache_dtype", {"null", "null", "fp32", "fp16"})};
  if (weights == "int8")
    settings.push_back(one_of("memory.weight_compression", {"none", "int4_pack"}));
  if (weights[0] == 'i')
    settings.push_back(one_of("model.weight_group_size", {"0", "7", "32", "48", "128"}));
  return settings;
}

SettingList any_hardware() {
  return {one_of("hardware.sram.size_kb", {"16", "16", "24", "40", "64", "128", "512", "8192"}),
          one_of("hardware.sram.banks", {"1", "4", "8"}),
          setting("hardware.dma.engines", pick(1, 4)),
          one_of("hardware.cores", {"1", "1", "1", "2", "3", "4", "4", "6", "16"}),
          one_of("model.tensor_parallel", {"true", "true", "true", "null"}),
          one_of("hardware.weight_cache.size_kb", {"0", "0", "8", "100", "4096"}),
          one_of("hardware.mac.rows", {"4", "12", "32", "64", "128"}),
          one_of("hardware.mac.cols", {"4", "10", "16", "64", "256"}),
          one_of("hardware.mac.dataflow", {"ws", "os"}),
          one_of("hardware.command_processor.queue_depth", {"1", "2", "16"})};
}

}  // namespace

SettingList any_options() {
  return {one_of("model.norm", {"rms", "layer"}),
          one_of("model.qk_norm", {"true", "false"}),
          one_of("model.post_norms", {"true", "false"}),
          one_of("model.activation", {"swiglu", "geglu", "gelu_tanh", "gelu"}),
          one_of("model.biases", {"none", "qkv", "attention", "ffn", "all"}),
          one_of("model.learned_positions", {"true", "false"}),
          one_of("model.rotary_dim", {"null", "2"}),
          one_of("model.local_rope_theta", {"null", "50"}),
          one_of("model.embedding_scale", {"1", "7.5"}),
          one_of("model.attention_softcap", {"0", "1.5"}),
          one_of("model.logit_softcap", {"0", "3"}),
          one_of("prefill.logits", {"last", "last", "all"}),
          one_of("prefill.attention.mode", {"full", "sliding_window", "sliding_window"}),
          setting("prefill.attention.window", pick(1, 40)),
          setting("prefill.attention.full_every", pick(0, 3))};
}

SettingList any_integer_formats() {
  const auto cache = pick_one<std::string>({"int8", "int8", "fp16"});
  return {one_of("model.activation_precision", {"int8", "int16", "fp32"}),
          one_of("model.activation_group_size", {"null", "4", "48", "256"}),
          setting("model.kv_cache_dtype", cache),
          setting("model.kv_zero_points", cache == "int8" && pick(0, 1) == 1),
          // Wide enough for whole groups, and not in whole panels.
          setting("model.hidden_dim", 16 * pick(1, 20)), setting("model.ffn_dim", 8 * pick(1, 50))};
}

SettingList any_sampling() {
  return {one_of("decode.sampling.temperature", {"0", "0.7"}),
          one_of("decode.sampling.top_k", {"0", "1", "40"}),
          one_of("decode.sampling.top_p", {"1", "0.9"})};
}

Trial any_trial(const std::vector<SettingList>& more) {
  std::vector<SettingList> parts{any_model(), any_precisions(), any_hardware()};
  parts.insert(parts.end(), more.begin(), more.end());
  Trial trial;
  for (const SettingList& part : parts)
    trial.settings.insert(trial.settings.end(), part.begin(), part.end());
  RC_LOG() << fmt::format("--set {}", fmt::join(trial.settings, " --set "));
  return trial;
}

// Rounding to 11 or 8 digits at each of some twenty operators.
double tolerance_of(const Trial& trial) {
  const Precisions precisions = configuration_of(trial).workload.precisions;
  const auto uses = [&](DataType type) {
    return precisions.activations == type || precisions.projection_inputs == type ||
           precisions.kv_cache == type;
  };
  return uses(DataType::kBf16) || uses(DataType::kInt8) ? 8e-2
         : uses(DataType::kFp16)                        ? 1e-2
                                                        : 1e-4;
}

}  // namespace vp_npu::test

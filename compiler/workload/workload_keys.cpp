#include "compiler/workload/workload_keys.hpp"

#include <set>
#include <utility>

#include "compiler/workload/speech.hpp"
#include "models/arch/config/settings.hpp"

namespace vp_npu {
namespace {

using namespace std::string_literals;
using Words = std::vector<std::string>;

constexpr double kLargestExactInteger = 9007199254740991;
constexpr double kMostExperts = 1024;
constexpr double kHighestRank = 1024;
constexpr double kMostProposals = 64;

WorkloadKey required(Parameter parameter) {
  return {std::move(parameter), Presence::kRequired};
}

WorkloadKey optional(Parameter parameter) {
  return {std::move(parameter), Presence::kOptional};
}

WorkloadKey free_form(const std::string& name) {
  return {{name}, Presence::kOptional, true};
}

Parameter count(const std::string& name, std::int64_t lowest = 1) {
  return Parameter::integer(name, lowest, lowest, kMaxDimension, "");
}

Parameter integer(const std::string& name, double lowest, double highest) {
  return Parameter::integer(name, 0, lowest, highest, "");
}

Parameter flag(const std::string& name) {
  return Parameter::flag(name, false, "");
}

Parameter real(const std::string& name, double lowest, double highest) {
  return Parameter::real(name, 0, lowest, highest, "");
}

Parameter factor(const std::string& name) {
  return real(name, 1e-6, 1e6);
}

Parameter limit(const std::string& name) {
  return real(name, 1e-6, 1e12);
}

Parameter choice(const std::string& name, const Words& choices) {
  return Parameter::choice(name, choices, "");
}

Parameter placement(const char* name) {
  return choice(std::string(kPlacementKeys) + name, {"npu", "gpu", "host"});
}

std::vector<WorkloadKey> make_keys() {
  const Words weight_types{"int8", "int4", "fp16", "bf16", "fp32"};
  const Words families{"llama", "qwen2", "qwen3", "phi3", "gemma2", "gemma3", "gpt2", "whisper"};
  return {
      optional({"name", ""s}),
      optional({"description", ""s}),

      optional({"model.name", ""s}),
      {choice("model.architecture", families)},
      required(count("model.num_layers")),
      required(count("model.hidden_dim")),
      required(count("model.num_heads")),
      optional(count("model.num_kv_heads")),
      optional(count("model.head_dim")),
      required(count("model.ffn_dim")),
      optional(integer("model.num_experts", 2, kMostExperts)),
      optional(integer("model.experts_per_token", 1, kMostExperts)),
      optional(flag("model.normalize_expert_weights")),
      optional(integer("model.routing_seed", 1, INT32_MAX)),
      optional(count("model.vocab_size")),
      optional(count("model.max_positions")),
      optional(flag("model.tied_embeddings")),
      optional(choice("model.norm", {"rms", "layer"})),
      optional(real("model.norm_eps", 1e-30, 1)),
      optional(flag("model.qk_norm")),
      optional(flag("model.post_norms")),
      optional(choice("model.activation", {"swiglu", "geglu", "gelu_tanh", "gelu"})),
      optional(choice("model.biases", {"none", "qkv", "attention", "ffn", "all"})),
      optional(flag("model.learned_positions")),
      optional(flag("model.rotary_embedding")),
      optional(count("model.rotary_dim")),
      optional(real("model.rope_theta", 1, 1e12)),
      optional(real("model.local_rope_theta", 1, 1e12)),
      {choice("model.rope_scaling.type", {"none", "linear", "llama3", "per_frequency"})},
      optional(factor("model.rope_scaling.factor")),
      optional(factor("model.rope_scaling.low_freq_factor")),
      optional(factor("model.rope_scaling.high_freq_factor")),
      optional(count("model.rope_scaling.original_max_positions")),
      optional(factor("model.rope_scaling.attention_factor")),
      optional(factor("model.embedding_scale")),
      optional(factor("model.attention_scale")),
      optional(real("model.attention_softcap", 0, 1e6)),
      optional(real("model.logit_softcap", 0, 1e6)),
      {choice("model.weight_precision", weight_types)},
      optional(count("model.weight_group_size", 0)),
      optional(choice("model.lm_head_precision", weight_types)),
      {choice("model.activation_precision", {"fp16", "bf16", "fp32", "int8", "int16"})},
      optional(count("model.activation_group_size")),
      optional(choice("model.kv_cache_dtype", {"fp16", "bf16", "fp32", "int8"})),
      {flag("model.kv_zero_points")},
      {choice("model.logits_dtype", {"fp32", "uint16"})},
      optional(factor("model.logits_scale")),
      optional(integer("model.logits_offset", -UINT16_MAX, 0)),
      optional(integer("model.weights_seed", 0, kLargestExactInteger)),
      optional(flag("model.approximation")),
      optional(integer("model.lora.rank", 1, kHighestRank)),
      free_form("model.lora.targets"),
      free_form("model.tensor_parallel"),
      {count("model.pipeline_stages")},
      optional(integer("model.gpu_layers", 0, UINT16_MAX)),
      {placement("all")},
      optional(placement("encoder")),
      optional(placement("embed")),
      optional(placement("qkv_proj")),
      optional(placement("attention")),
      optional(placement("o_proj")),
      optional(placement("cross_q_proj")),
      optional(placement("cross_attention")),
      optional(placement("cross_o_proj")),
      optional(placement("up_proj")),
      optional(placement("gate_up_proj")),
      optional(placement("down_proj")),
      optional(placement("lm_head")),
      optional(placement("sample")),
      optional(count("model.encoder_layers")),
      optional(integer("model.mel_bins", 1, 1024)),
      optional(integer("model.audio_positions", 1, 1 << 16)),
      optional(flag("model.multilingual")),
      optional(real("audio.seconds", 1e-6, kLongestAudioSeconds)),
      optional({"audio.language", ""s}),
      optional(choice("audio.task", {"transcribe", "translate"})),
      free_form(kGemmKey),

      free_form("graph.sizes"),
      free_form("graph.rows"),
      optional(flag("graph.isolated")),
      free_form("graph.tensors"),
      free_form(kGraphKey),
      free_form("graph.encoder.rows"),
      free_form("graph.encoder.tensors"),
      free_form("graph.encoder.operators"),

      required(count("prefill.max_seq_len")),
      optional(count("prefill.prompt_tokens")),
      optional(integer("prefill.input_size_bytes", kTokenIdBytes, kTokenIdBytes * kMaxDimension)),
      {count("prefill.chunk_tokens", 0)},
      free_form("prefill.required_layers"),
      {choice("prefill.logits", {"last", "all"})},
      optional(choice("prefill.attention.mode", {"full", "sliding_window"})),
      optional(count("prefill.attention.window")),
      optional(count("prefill.attention.full_every", 0)),
      {Parameter::flag("prefill.kv_cache_write", true, "")},

      {count("decode.max_new_tokens", 0)},
      optional(integer("decode.kv_read_stride_bytes", 1, 1 << 30)),
      {choice("decode.decode_graph", {"static_token_step"})},
      {choice("decode.loop_mode", {"fixed", "until_eos"})},
      optional(count("decode.eos_token", 0)),
      {Parameter::integer("decode.batch", 1, 1, kMostSequences, "")},
      {Parameter::integer("decode.beam_size", 1, 1, kMostSequences, "")},
      optional(real("decode.sampling.temperature", 0, 1e3)),
      optional(count("decode.sampling.top_k", 0)),
      optional(real("decode.sampling.top_p", 0, 1)),
      optional(integer("decode.sampling.seed", 0, UINT32_MAX)),
      free_form("decode.vocab_subset"),
      optional(integer("decode.speculative.tokens", 0, kMostProposals)),
      optional(real("decode.speculative.acceptance_rate", 0, 1)),

      // These describe the hardware, which has their defaults and all ranges but the last.
      optional({"memory.sram_size_kb", std::int64_t{}}),
      optional({"memory.sram_banks", std::int64_t{}}),
      optional({"memory.weight_cache_kb", std::int64_t{}}),
      optional(flag("memory.sram_bank_conflicts")),
      optional({"memory.dram_latency_model", ""s}),
      optional(real("memory.dram_bandwidth_gbps", 0.1, 1e4)),

      {choice("memory.kv_cache_layout", {"static", "smart_mask"})},
      {choice("memory.kv_cache_location", {"dram", "sram"})},
      optional(count("memory.context_len")),
      {choice("memory.weight_compression", {"none", "int4_pack"})},

      {Parameter::flag("compiler.fusion", true, "")},
      {Parameter::flag("compiler.dma_overlap", true, "")},

      optional(limit("constraints.latency_target_ms")),
      optional(limit("constraints.ttft_target_ms")),
      optional(limit("constraints.max_power_mw")),
      optional(limit("constraints.thermal_budget_mw")),
      {choice("constraints.prefill_tile_policy", {"max_throughput", "min_latency", "min_energy"})},
      {choice("constraints.decode_tile_policy", {"min_latency", "max_throughput", "min_energy"})},
  };
}

}  // namespace

const std::vector<WorkloadKey>& workload_keys() {
  static const std::vector<WorkloadKey> keys = make_keys();
  return keys;
}

bool goes_with_gemm(const std::string& key) {
  static const std::set<std::string> keys{"name",
                                          "description",
                                          kGemmKey,
                                          "model.tensor_parallel",
                                          "memory.sram_size_kb",
                                          "memory.sram_banks",
                                          "memory.weight_cache_kb",
                                          "memory.sram_bank_conflicts",
                                          "memory.dram_latency_model",
                                          "memory.dram_bandwidth_gbps",
                                          "constraints.prefill_tile_policy"};
  return keys.count(key) != 0;
}

}  // namespace vp_npu

#include "compiler/workload/workload_keys.hpp"

#include <set>
#include <utility>

#include "compiler/workload/model_options.hpp"
#include "compiler/workload/speech.hpp"

namespace vp_npu {
namespace {

using namespace std::string_literals;
using Words = std::vector<std::string>;
using Keys = std::vector<WorkloadKey>;

constexpr double kLargestExactInteger = 9007199254740991;
constexpr double kHighestRank = 1024;
constexpr double kMostProposals = 64;

WorkloadKey required(Parameter parameter) {
  return {std::move(parameter), Presence::kRequired};
}

WorkloadKey optional(Parameter parameter) {
  return {std::move(parameter), Presence::kOptional};
}

WorkloadKey free_form(const std::string& name, const char* help, std::vector<Parameter> forms = {},
                      std::optional<Parameter> item = {}) {
  return {{name, false, help}, Presence::kOptional, true, std::move(forms), std::move(item)};
}

Parameter count(const std::string& name, const char* help, std::int64_t lowest = 1) {
  return Parameter::integer(name, lowest, lowest, kMaxDimension, help);
}

Parameter integer(const std::string& name, double lowest, double highest, const char* help = "") {
  return Parameter::integer(name, 0, lowest, highest, help);
}

Parameter flag(const std::string& name, const char* help = "") {
  return Parameter::flag(name, false, help);
}

Parameter real(const std::string& name, double lowest, double highest, const char* help) {
  return Parameter::real(name, 0, lowest, highest, help);
}

Parameter factor(const std::string& name, const char* help) {
  return real(name, kLeastFactor, kLargestFactor, help);
}

Parameter limit(const std::string& name, const char* help) {
  return real(name, 1e-6, 1e12, help);
}

Parameter choice(const std::string& name, const Words& choices, const std::string& help = "") {
  return Parameter::choice(name, choices, help);
}

Parameter placement(const std::string& name) {
  return choice(
      kPlacementKeys + name, {"npu", "gpu", "host"},
      name == "all" ? "where operators run" : "where " + name + " runs; as `all` by default");
}

Keys shape_keys() {
  const Words families{"llama", "qwen2", "qwen3", "phi3", "gemma2", "gemma3", "gpt2", "whisper"};
  return {
      optional({"name", ""s, "names the output folder; the file's name by default"}),
      optional({"description", ""s, "one line for `vp_npu list`"}),

      optional({"model.name", ""s, "for the summary; the workload's name by default"}),
      {choice("model.architecture", families,
              "the family, which gives the options their defaults")},
      required(
          integer("model.num_layers", 1, kMaxLayers, "transformer layers; whisper's decoder's")),
      required(count("model.hidden_dim", "the width of the residual stream")),
      required(count("model.num_heads", "query heads")),
      optional(count("model.num_kv_heads", "divides num_heads, which is the default")),
      optional(count("model.head_dim", "a head's width; hidden_dim / num_heads by default")),
      required(count("model.ffn_dim", "the inner width of the FFN, or of one expert")),
      optional(
          integer("model.num_experts", 2, kMostExperts, "makes each FFN a mixture of experts")),
      optional(
          integer("model.experts_per_token", 1, kMostExperts, "experts that the router picks")),
      optional(flag("model.normalize_expert_weights",
                    "the picked experts' weights sum to 1; true by default")),
      optional(integer("model.routing_seed", 1, INT32_MAX, "picks the experts of a timing run")),
      optional(count("model.vocab_size", "tokens in the vocabulary; 32000 by default")),
      optional(count("model.max_positions", "the longest context that the model was made for")),
  };
}

Keys option_keys() {
  return {
      optional(flag("model.tied_embeddings", "the LM head is the embedding table")),
      optional(choice("model.norm", {"rms", "layer"}, "RMS norm, or layer norm")),
      optional(real("model.norm_eps", 1e-30, 1, "the norms' epsilon")),
      optional(flag("model.qk_norm", "an RMS norm on each head of the queries and keys")),
      optional(flag("model.post_norms", "a norm after attention and after the FFN too")),
      optional(choice("model.activation", {"swiglu", "geglu", "gelu_tanh", "gelu"},
                      "the FFN's; the first two are gated")),
      {choice("model.biases", {"none", "qkv", "attention", "ffn", "all"},
              "the projections that have biases; true is all"),
       Presence::kOptional,
       false,
       {flag("")}},
      optional(flag("model.learned_positions", "a table of positions is added to the embeddings")),
      optional(flag("model.rotary_embedding", "queries and keys turn with their position")),
      optional(count("model.rotary_dim", "a head's columns that turn; even, and all by default")),
      optional(real("model.rope_theta", 1, kLargestTheta, "the base of the rotary frequencies")),
      optional(
          real("model.local_rope_theta", 1, kLargestTheta, "that of the layers with a window")),
      {choice("model.rope_scaling.type", {"none", "linear", "llama3", "per_frequency"},
              "per_frequency takes its divisors from the checkpoint")},
      optional(
          factor("model.rope_scaling.factor", "divides the frequencies, for linear and llama3")),
      optional(factor("model.rope_scaling.low_freq_factor", "llama3 slows pairs with fewer turns")),
      optional(factor("model.rope_scaling.high_freq_factor", "llama3 keeps pairs with more turns")),
      optional(
          count("model.rope_scaling.original_max_positions", "over which llama3 counts turns")),
      optional(factor("model.rope_scaling.attention_factor", "multiplies the sines and cosines")),
      optional(factor("model.embedding_scale", "multiplies the embeddings")),
      optional(
          factor("model.attention_scale", "multiplies the scores; 1 / sqrt(head_dim) by default")),
      optional(real("model.attention_softcap", 0, kLargestFactor,
                    "c in c * tanh(score / c); 0 for none")),
      optional(
          real("model.logit_softcap", 0, kLargestFactor, "c in c * tanh(logit / c); 0 for none")),
  };
}

Keys weight_keys() {
  const Words weight_types{"int8", "int4", "fp16", "bf16", "fp32"};
  return {
      {choice("model.weight_precision", weight_types, "the weights, as the MAC array takes them")},
      optional(count(
          "model.weight_group_size",
          "integer weights per scale, or 0 for a scale per channel; 128 for 4 bits, else 0", 0)),
      optional(choice("model.lm_head_precision", weight_types,
                      "how the LM head and the embeddings are stored; as the rest by default")),
      {choice("model.activation_precision", {"fp16", "bf16", "fp32", "int8", "int16"},
              "the projections' inputs")},
      optional(
          count("model.activation_group_size", "integer activations per scale; 64 by default")),
      optional(choice("model.kv_cache_dtype", {"fp16", "bf16", "fp32", "int8"},
                      "keys and values in the cache; as the activations by default")),
      {flag("model.kv_zero_points", "an int8 cache is asymmetric")},
      {choice("model.logits_dtype", {"fp32", "uint16"},
              "a uint16 q stands for (q + logits_offset) * logits_scale")},
      optional(factor("model.logits_scale", "of uint16 logits; 1/512 by default")),
      optional(
          integer("model.logits_offset", -UINT16_MAX, 0, "of uint16 logits; -32768 by default")),
      optional(integer("model.weights_seed", 0, kLargestExactInteger,
                       "gives random weights, and so a run that computes tokens")),
      optional(flag("model.approximation", "labels the shape as a guess at another model")),
      optional(integer("model.lora.rank", 1, kHighestRank, "the highest rank of an adapter")),
      free_form("model.lora.targets", "all, or a list of the matrices that are adapted",
                {choice("", {"all"})}, choice("", Words(kLoraTargets.begin(), kLoraTargets.end()))),
  };
}

Keys placement_keys() {
  Keys keys{
      free_form("model.tensor_parallel",
                "cores that share each layer, or true for all; else the compiler chooses",
                {flag(""), integer("", 1, kMaxCores)}),
      {count("model.pipeline_stages", "groups of cores that each decode some of the layers")},
      optional(integer("model.gpu_layers", 0, kMaxLayers, "the last layers, which the GPU runs")),
      {placement("all")}};
  for (const char* name :
       {"encoder", "embed", "qkv_proj", "attention", "o_proj", "cross_q_proj", "cross_attention",
        "cross_o_proj", "up_proj", "gate_up_proj", "down_proj", "lm_head", "sample"}) {
    keys.push_back(optional(placement(name)));
  }
  return keys;
}

Keys speech_keys() {
  return {
      optional(integer("model.encoder_layers", 1, kMaxLayers, "whisper's; num_layers by default")),
      optional(integer("model.mel_bins", 1, kMostMelBins, "whisper's; 80 by default")),
      optional(integer("model.audio_positions", 1, kMostAudioPositions,
                       "in whisper's window, 50 a second; 1500 by default")),
      optional(flag("model.multilingual", "whisper's prompt has a language and a task")),
      optional(real("audio.seconds", 1e-6, kLongestAudioSeconds,
                    "each stream's length; one window by default")),
      optional({"audio.language", ""s, "a code such as en; detect by default"}),
      optional(choice("audio.task", {"transcribe", "translate"}, "translation is into English")),
  };
}

// What a workload may hold instead of a model.
Keys operator_keys() {
  return {
      free_form(kGemmKey, "matrix products to time, instead of a model"),
      free_form("graph.sizes", "named whole numbers, for use in any size"),
      free_form("graph.rows", "makes it a graph without tokens: one pass over so many rows"),
      optional(flag("graph.isolated", "each operator runs alone, from DRAM to DRAM")),
      free_form("graph.tensors", "inputs, outputs, and tensors that are written in pieces"),
      free_form(kGraphKey, "operators and repeated blocks, in the order of execution"),
      free_form("graph.encoder.rows", "the positions of whisper's encoder"),
      free_form("graph.encoder.tensors", "as graph.tensors"),
      free_form("graph.encoder.operators", "as graph.operators"),
  };
}

Keys prefill_keys() {
  return {
      required(count("prefill.max_seq_len", "the longest prompt that the stream accepts")),
      optional(count("prefill.prompt_tokens", "the prompt's length; max_seq_len by default")),
      optional(integer("prefill.input_size_bytes", kTokenIdBytes, kTokenIdBytes * kMaxDimension,
                       "the prompt's length, at 4 bytes a token")),
      {count("prefill.chunk_tokens", "tokens per pass; with 0 the compiler chooses", 0)},
      free_form("prefill.required_layers",
                "the layers that run, in both phases: all, a count, or a rising list",
                {choice("", {"all"}), integer("", 1, kMaxLayers)}, integer("", 0, kMaxLayers - 1)),
      {choice("prefill.logits", {"last", "all"}, "the prompt tokens on which the LM head runs")},
      optional(choice("prefill.attention.mode", {"full", "sliding_window"}, "for both phases")),
      optional(count("prefill.attention.window", "positions that a token sees, its own included")),
      optional(count("prefill.attention.full_every",
                     "of every so many layers the last has no window; 0 for none", 0)),
      {Parameter::flag("prefill.kv_cache_write", true,
                       "false keeps no cache, and allows no decode")},
  };
}

Keys decode_keys() {
  return {
      {count("decode.max_new_tokens", "decode steps; 0 for prefill alone", 0)},
      optional(integer("decode.kv_read_stride_bytes", 1, 1 << 30,
                       "a head's keys and values lie in blocks of this size")),
      {choice("decode.decode_graph", {"static_token_step"},
              "one compiled step serves every token")},
      {choice("decode.loop_mode", {"fixed", "until_eos"}, "until_eos also ends at a stop token")},
      optional(count("decode.eos_token", "the stop token; the checkpoint's by default", 0)),
      {Parameter::integer("decode.batch", 1, 1, kMostSequences, "sequences that decode together")},
      {Parameter::integer("decode.beam_size", 1, 1, kMostSequences, "beams of each sequence")},
      optional(real("decode.sampling.temperature", 0, 1e3, "divides the logits; 0 is greedy")),
      optional(
          count("decode.sampling.top_k", "keeps so many of the likeliest tokens; 0 for all", 0)),
      optional(real("decode.sampling.top_p", 0, 1, "keeps the likeliest, up to this probability")),
      optional(integer("decode.sampling.seed", 0, UINT32_MAX, "fixes the draws, on any hardware")),
      free_form("decode.vocab_subset",
                "the only tokens that may be chosen: a count, or a list of ids", {count("", "")},
                count("", "", 0)),
      optional(integer("decode.speculative.tokens", 0, kMostProposals,
                       "the draft's proposals per pass; 4 by default, and 0 for none")),
      optional(real("decode.speculative.acceptance_rate", 0, 1,
                    "of each proposal in a timing run; 0.7 by default")),
  };
}

Keys memory_keys() {
  return {
      // These describe the hardware, which has their defaults and all ranges but the last.
      optional({"memory.sram_size_kb", std::int64_t{}, "KiB of SRAM per core"}),
      optional({"memory.sram_banks", std::int64_t{}, "banks of SRAM per core"}),
      optional(
          {"memory.weight_cache_kb", std::int64_t{}, "KiB of a scratchpad that the cores share"}),
      optional(flag("memory.sram_bank_conflicts", "false chooses the ideal SRAM")),
      optional({"memory.dram_latency_model", ""s, "the DRAM's model"}),
      optional(real("memory.dram_bandwidth_gbps", 0.1, 1e4, "the peak, in gigaBYTES a second")),

      {choice("memory.kv_cache_layout", {"static", "smart_mask"},
              "smart_mask attends to the whole cache, through a mask")},
      {choice("memory.kv_cache_location", {"dram", "sram"}, "sram holds only if the cache fits")},
      optional(count("memory.context_len",
                     "the cache's positions; max_seq_len + max_new_tokens by default")),
      {choice("memory.weight_compression", {"none", "int4_pack"},
              "int4_pack stores 4 bits, and unpacks them to weight_precision")},
  };
}

Keys goal_keys() {
  return {
      {Parameter::flag("compiler.fusion", true, "row-wise operators join their projections")},
      {Parameter::flag("compiler.dma_overlap", true, "transfers may run while a core computes")},

      optional(limit("constraints.latency_target_ms", "a limit on the slowest decode step")),
      optional(limit("constraints.ttft_target_ms", "a limit on the time to the first token")),
      optional(
          limit("constraints.max_power_mw", "a limit on the NPU and the DRAM, over any 10 ms")),
      optional(
          limit("constraints.thermal_budget_mw", "a limit on the whole device, over an inference")),
      {choice("constraints.prefill_tile_policy", {"max_throughput", "min_latency", "min_energy"},
              "what prefill's tiles are chosen for")},
      {choice("constraints.decode_tile_policy", {"min_latency", "max_throughput", "min_energy"},
              "what decode's tiles are chosen for")},
  };
}

Keys make_keys() {
  Keys all;
  for (const auto part : {shape_keys, option_keys, weight_keys, placement_keys, speech_keys,
                          operator_keys, prefill_keys, decode_keys, memory_keys, goal_keys}) {
    for (WorkloadKey& key : part()) all.push_back(std::move(key));
  }
  return all;
}

}  // namespace

const std::vector<WorkloadKey>& workload_keys() {
  static const std::vector<WorkloadKey> keys = make_keys();
  return keys;
}

const std::vector<Parameter>& section_shorthands() {
  static const std::vector<Parameter> shorthands{
      choice("model.placement", placement("all").choices, "stands for `all`"),
      choice("decode.sampling", {"greedy"}, "always the likeliest token")};
  return shorthands;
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

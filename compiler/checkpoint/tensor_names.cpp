#include "compiler/checkpoint/tensor_names.hpp"

#include "compiler/weights/weight_source.hpp"

namespace vp_npu {
namespace {

// The first of `prefixes` under which the table has `name`; failing that, the first.
std::string prefix_of(const TensorTable& table, const std::vector<std::string>& prefixes,
                      const std::string& name) {
  for (const std::string& prefix : prefixes) {
    if (table.has(prefix + name)) return prefix;
  }
  return prefixes.front();
}

std::vector<std::string> bodies_of(const ModelDescription& model) {
  if (model.is_gpt2()) return {"transformer.", ""};
  return {"model.", "", "language_model.model.", "model.language_model."};
}

TensorNames gpt2_names(const ModelDescription& model, const TensorTable& table) {
  const std::string body = prefix_of(table, bodies_of(model), "ln_f.weight");
  TensorNames names{{{"embedding", body + "wte"},
                     {"position_embedding", body + "wpe"},
                     {"final_norm", body + "ln_f"},
                     {"lm_head", "lm_head"}},
                    {{"attention_norm", "ln_1"},
                     {"qkv", "attn.c_attn"},
                     {"o", "attn.c_proj"},
                     {"ffn_norm", "ln_2"},
                     {"up", "mlp.c_fc"},
                     {"down", "mlp.c_proj"}},
                    body + "h.",
                    {".attn.bias", ".attn.masked_bias"}};
  names.transposed = true;
  return names;
}

TensorNames whisper_names(const TensorTable& table) {
  const std::string body = prefix_of(table, {"model.", ""}, "decoder.layer_norm.weight");
  const std::string encoder = kEncoderPrefix;
  TensorNames names{{{"embedding", body + "decoder.embed_tokens"},
                     {"position_embedding", body + "decoder.embed_positions"},
                     {"final_norm", body + "decoder.layer_norm"},
                     {"lm_head", "proj_out"},
                     {encoder + "conv1", body + "encoder.conv1"},
                     {encoder + "conv2", body + "encoder.conv2"},
                     {encoder + "position_embedding", body + "encoder.embed_positions"},
                     {encoder + "final_norm", body + "encoder.layer_norm"}},
                    {{"attention_norm", "self_attn_layer_norm"},
                     {"q", "self_attn.q_proj"},
                     {"k", "self_attn.k_proj"},
                     {"v", "self_attn.v_proj"},
                     {"o", "self_attn.out_proj"},
                     {"cross_attention_norm", "encoder_attn_layer_norm"},
                     {"cross_q", "encoder_attn.q_proj"},
                     {"cross_k", "encoder_attn.k_proj"},
                     {"cross_v", "encoder_attn.v_proj"},
                     {"cross_o", "encoder_attn.out_proj"},
                     {"ffn_norm", "final_layer_norm"},
                     {"up", "fc1"},
                     {"down", "fc2"}},
                    body + "decoder.layers."};
  names.encoder_layers = body + "encoder.layers.";
  names.unbiased = {"k", "cross_k"};
  return names;
}

// Mixtral's own names, Qwen's, or those of the stacks that transformers 5 keeps in memory.
void name_hf_experts(TensorNames& names, const TensorTable& table) {
  const auto has = [&](const std::string& name) { return table.has(names.layers + "0." + name); };
  const std::string block = has("block_sparse_moe.gate.weight") ? "block_sparse_moe." : "mlp.";
  const std::string experts = block + "experts.";
  names.in_layer["router"] = block + "gate";
  if (has(experts + "gate_up_proj")) {
    names.experts = {{"gate_up", experts + "gate_up_proj"}, {"down", experts + "down_proj"}};
    return;
  }
  const bool numbered = block == "block_sparse_moe." || has(experts + "0.w1.weight");
  names.experts = {{"gate", experts + (numbered ? "{}.w1.weight" : "{}.gate_proj.weight")},
                   {"up", experts + (numbered ? "{}.w3.weight" : "{}.up_proj.weight")},
                   {"down", experts + (numbered ? "{}.w2.weight" : "{}.down_proj.weight")}};
}

// The first files of Mixtral have a tensor for each expert.
void name_gguf_experts(TensorNames& names, const TensorTable& table) {
  const char* ending = table.has("blk.0.ffn_gate.0.weight") ? ".{}.weight" : "_exps.weight";
  names.in_layer["router"] = "ffn_gate_inp";
  for (const char* matrix : {"gate", "up", "down"})
    names.experts[matrix] = names.in_layer.at(matrix) + ending;
  if (table.has("blk.0.ffn_gate_up_exps.weight"))
    names.experts["gate_up"] = "ffn_gate_up_exps.weight";
}

}  // namespace

TensorNames hf_tensor_names(const ModelDescription& model, const TensorTable& table) {
  if (model.is_whisper()) return whisper_names(table);
  if (model.is_gpt2()) return gpt2_names(model, table);
  const std::string body = prefix_of(table, bodies_of(model), "norm.weight");
  const std::string head = prefix_of(table, {"", "language_model."}, "lm_head.weight");
  TensorNames names{{{"embedding", body + "embed_tokens"},
                     {"final_norm", body + "norm"},
                     {"lm_head", head + "lm_head"}},
                    {{"attention_norm", "input_layernorm"},
                     {"q", "self_attn.q_proj"},
                     {"k", "self_attn.k_proj"},
                     {"v", "self_attn.v_proj"},
                     {"o", "self_attn.o_proj"},
                     {"q_norm", "self_attn.q_norm"},
                     {"k_norm", "self_attn.k_norm"},
                     {"ffn_norm", "post_attention_layernorm"},
                     {"gate", "mlp.gate_proj"},
                     {"up", "mlp.up_proj"},
                     {"down", "mlp.down_proj"}},
                    body + "layers.",
                    {"rotary_emb.inv_freq", "vision_tower.", "multi_modal_projector."}};
  if (model.text("model.architecture") == "phi3") {
    names.in_layer["qkv"] = "self_attn.qkv_proj";
    names.in_layer["gate_up"] = "mlp.gate_up_proj";
  }
  if (model.is_gemma()) {
    names.in_layer["post_attention_norm"] = "post_attention_layernorm";
    names.in_layer["ffn_norm"] = "pre_feedforward_layernorm";
    names.in_layer["post_ffn_norm"] = "post_feedforward_layernorm";
    names.gains_less_one = true;
  }
  if (model.has_experts()) name_hf_experts(names, table);
  return names;
}

std::vector<std::string> hf_layer_prefixes(const ModelDescription& model) {
  std::vector<std::string> prefixes = bodies_of(model);
  for (std::string& prefix : prefixes) prefix += model.is_gpt2() ? "h." : "layers.";
  return prefixes;
}

TensorNames gguf_tensor_names(const ModelDescription& model, const TensorTable& table) {
  TensorNames names{{{"embedding", "token_embd"},
                     {"position_embedding", "position_embd"},
                     {"final_norm", "output_norm"},
                     {"lm_head", "output"}},
                    {{"attention_norm", "attn_norm"},
                     {"q", "attn_q"},
                     {"k", "attn_k"},
                     {"v", "attn_v"},
                     {"o", "attn_output"},
                     {"q_norm", "attn_q_norm"},
                     {"k_norm", "attn_k_norm"},
                     {"post_attention_norm", "post_attention_norm"},
                     {"ffn_norm", "ffn_norm"},
                     {"gate", "ffn_gate"},
                     {"up", "ffn_up"},
                     {"down", "ffn_down"},
                     {"post_ffn_norm", "post_ffw_norm"}},
                    "blk.",
                    {"rope_freqs.", "rope_factors_"}};
  const std::string family = model.text("model.architecture");
  if (table.has("blk.0.attn_qkv.weight")) names.in_layer["qkv"] = "attn_qkv";
  if (family == "phi3") names.in_layer["gate_up"] = "ffn_up";
  names.paired_rotary = family == "llama";
  if (model.has_experts()) name_gguf_experts(names, table);
  return names;
}

}  // namespace vp_npu

// What each kind of checkpoint calls a model's tensors, and how it lays them out.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "compiler/checkpoint/model_description.hpp"
#include "compiler/checkpoint/stored_tensor.hpp"

namespace vp_npu {

struct TensorNames {
  // From the compiler's names to the file's, less ".weight" or ".bias". "qkv" and "gate_up" stand
  // for fused matrices.
  std::map<std::string, std::string> outer;
  std::map<std::string, std::string> in_layer;  // after `layers`, the layer's number and a dot
  std::string layers;
  // Parts of the names of tensors that a model is right not to use.
  std::vector<std::string> harmless;

  bool transposed = false;     // the layers' matrices have a column per output
  bool paired_rotary = false;  // q and k have the two halves of each head interleaved
  bool gains_less_one = false;
  std::string encoder_layers;
  std::set<std::string> unbiased;  // matrices whose bias is 0, and not stored
  // Like `in_layer`, but whole names. In one with "{}", that stands for the expert's number; any
  // other is a stack of all experts' matrices.
  std::map<std::string, std::string> experts;
};

TensorNames hf_tensor_names(const ModelDescription& model, const TensorTable& table);
// What may stand before a layer's number in Hugging Face's names, the usual one first.
std::vector<std::string> hf_layer_prefixes(const ModelDescription& model);
TensorNames gguf_tensor_names(const ModelDescription& model, const TensorTable& table);

}  // namespace vp_npu

#include "compiler/graph_file/operator_table.hpp"

#include <algorithm>

namespace vp_npu::graph_file {

Fields::Names OperatorKind::all_keys() const {
  Fields::Names all = keys;
  all.insert(all.end(), {"op", "name", "placed_as"});
  return all;
}

const std::vector<OperatorKind>& operator_table() {
  const auto with_result = [](Fields::Names keys) {
    keys.insert(keys.end(), {"out", "type", "dump"});
    return keys;
  };
  const Fields::Names arithmetic = with_result({"in", "with", "weights", "by_position"});
  const Fields::Names activation = with_result({"in", "times"});
  static const std::vector<OperatorKind> table{
      {"embed", read_embed, with_result({"vocabulary", "cols", "weights", "scale"})},
      {"matmul", read_matmul,
       with_result(
           {"in", "cols", "parts", "weights", "bias", "transposed", "precision", "routing"})},
      {"conv", read_convolution,
       with_result({"in", "cols", "taps", "stride", "weights", "bias", "precision"})},
      {"attention",
       read_attention,
       {"queries", "keys", "values", "head_dim", "causal", "scale", "softcap", "rotary", "out",
        "dump"}},
      {"rms_norm", read_norm, with_result({"in", "weights", "eps", "head_dim"}), Opcode::kRmsNorm},
      {"layer_norm", read_norm, with_result({"in", "weights", "bias", "eps"}), Opcode::kLayerNorm},
      {"add", read_arithmetic, arithmetic, Opcode::kAdd},
      {"mul", read_arithmetic, arithmetic, Opcode::kMul},
      {"power", read_arithmetic, with_result({"in", "with"}), Opcode::kPower},
      {"silu", read_activation, activation, Opcode::kSilu},
      {"gelu", read_activation, activation, Opcode::kGelu},
      {"gelu_tanh", read_activation, activation, Opcode::kGeluTanh},
      {"relu", read_relu, with_result({"in"}), Opcode::kClamp},
      {"softcap", read_softcap, with_result({"in", "cap"}), Opcode::kSoftCap},
      {"log", read_log, with_result({"in", "scale", "least"}), Opcode::kLog},
      {"convert", read_convert, with_result({"in", "scale", "offset"}), Opcode::kConvert},
      {"fill", read_fill, {"weights", "out"}},
      {"route", read_route, {"in", "top_k", "normalize"}},
      {"mix", read_mix, with_result({"in"})},
      {"sample", read_sample, {"in"}},
      {"fourier", read_fourier, with_result({"in", "rows"})},
      {"mel", read_mel, with_result({"in", "cols"})},
      {"range_limit", read_range_limit, with_result({"in", "range", "scale", "offset"})},
      {"cross_cache", read_cross_cache, {"in", "parts", "head_dim", "bias", "precision"}},
      {"cross_attention",
       read_cross_attention,
       {"queries", "head_dim", "scale", "softcap", "out", "dump"}}};
  return table;
}

const OperatorKind& operator_named(const std::string& name) {
  return *std::find_if(operator_table().begin(), operator_table().end(),
                       [&](const OperatorKind& kind) { return kind.name == name; });
}

}  // namespace vp_npu::graph_file

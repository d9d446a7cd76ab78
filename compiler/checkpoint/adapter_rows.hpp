#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "compiler/checkpoint/stored_tensor.hpp"
#include "compiler/weights/weight_source.hpp"

namespace vp_npu {

// What an adapter adds to one of the compiler's matrices: scale * B * A.
struct LowRankPair {
  TensorData a, b;
  std::int64_t rank, inputs, outputs;
  std::int64_t first_output;  // its first row of `b`, which a fused module shares
  double scale;
};

// By the target and the layer.
using LowRankPairs = std::map<std::pair<std::string, std::int64_t>, LowRankPair>;

// See Adapter::weights. `source` names the adapter in errors.
WeightSource read_adapter_rows(LowRankPairs pairs, std::string source);

}  // namespace vp_npu

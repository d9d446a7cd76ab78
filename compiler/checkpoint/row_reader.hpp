#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "compiler/checkpoint/stored_tensor.hpp"
#include "compiler/weights/weight_source.hpp"

namespace vp_npu {

// Where the rows of one of the compiler's tensors are stored.
struct BoundTensor {
  TensorData data;
  std::int64_t rows, cols;  // a vector is one row
  // Of a fused tensor's output channels: the first that is this tensor's, and how many there are.
  std::int64_t first_channel, stored_channels;
  bool is_vector = false;
  bool transposed = false;
  std::int64_t paired_head_dim = 0;  // if not 0, each head's halves are stored interleaved
  bool add_one = false;
  bool is_zero = false;             // then `data` is another tensor's
  std::vector<TensorData> experts;  // if there are any, each has an equal share of the rows
};

// By the compiler's name and the layer.
using BoundTensors = std::map<std::pair<std::string, std::int64_t>, BoundTensor>;

// Decodes rows on demand, and keeps little of the files resident. Copies share their state, so they
// belong to one thread. `source` names the checkpoint in errors.
WeightSource read_rows(BoundTensors tensors, std::vector<float> rope_divisors, std::string source);

}  // namespace vp_npu

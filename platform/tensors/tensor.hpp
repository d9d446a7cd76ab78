// The tensors of a run that can be dumped and compared, and their names.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace vp_npu {

struct TensorId {
  std::int64_t step = 0;  // 0 is the prefill; step s runs the s-th generated token
  std::optional<std::int64_t> layer;
  std::string name;
};

// In the order of execution.
bool operator<(const TensorId& a, const TensorId& b);
bool operator==(const TensorId& a, const TensorId& b);

struct Tensor {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::vector<float> values;  // row by row

  float at(std::int64_t row, std::int64_t col) const { return values[row * cols + col]; }
};

// In the order of execution.
const std::vector<std::string>& tensor_names();

bool is_tensor_name(const std::string& name);
bool is_in_layer(const std::string& name);
bool is_cache(const std::string& name);
// Tokens and positions, which a step is given.
bool is_step_input(const std::string& name);
// Tokens, positions and masks, which no tolerance applies to.
bool is_exact(const std::string& name);

// "step 1, layer 0, k_cache".
std::string describe(const TensorId& id);

// "step1.layer0.k_cache.npy", or "step0.logits.npy" outside the layers.
std::string dump_file_name(const TensorId& id);
std::optional<TensorId> parse_dump_file_name(const std::string& file_name);

// A step or layer number, if `text` is nothing else.
std::optional<std::int64_t> parse_index(const std::string& text);

}  // namespace vp_npu

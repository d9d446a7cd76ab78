#include "platform/tensors/foreign_layouts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <fmt/format.h>

#include "models/arch/config/input_error.hpp"

namespace vp_npu {
namespace {

using Lengths = std::array<std::int64_t, 3>;

// The shape with leading ones dropped or added.
Lengths three_lengths(const TensorId& id, const StoredArray& array) {
  std::vector<std::int64_t> shape = array.shape;
  while (!shape.empty() && shape.front() == 1) shape.erase(shape.begin());
  const std::size_t most = is_cache(id.name) || array.rows_are_first ? 3 : 2;
  if (shape.size() > most) {
    throw InputError(
        {array.path.string(), "shape", fmt::format("[{}]", fmt::join(array.shape, ", "))},
        "there are too many dimensions",
        "save one sequence of the batch, with a row for each token");
  }
  Lengths lengths{1, 1, 1};
  std::copy_backward(shape.begin(), shape.end(), lengths.end());
  return lengths;
}

// The other two axes, in their order, make up the columns.
Tensor with_rows_along(std::size_t axis, const Lengths& lengths, const std::vector<float>& values) {
  std::int64_t run = 1;
  for (std::size_t later = axis + 1; later < lengths.size(); ++later) run *= lengths[later];
  const std::int64_t count = values.size();
  Tensor tensor{lengths[axis], count / lengths[axis]};
  tensor.values.reserve(count);
  for (std::int64_t row = 0; row < tensor.rows; ++row) {
    for (std::int64_t at = row * run; at < count; at += tensor.rows * run) {
      tensor.values.insert(tensor.values.end(), values.begin() + at, values.begin() + at + run);
    }
  }
  return tensor;
}

// [heads, positions, head_dim], [positions, heads, head_dim] and [heads, head_dim, positions].
std::vector<Tensor> cache_matrices(const Lengths& lengths, const std::vector<float>& values,
                                   std::optional<std::int64_t> positions) {
  const bool heads_lead =
      lengths[1] == positions || (lengths[0] != positions && lengths[1] >= lengths[0]);
  return {with_rows_along(heads_lead ? 1 : 0, lengths, values),
          with_rows_along(heads_lead ? 0 : 1, lengths, values),
          with_rows_along(2, lengths, values)};
}

void make_binary(const StoredArray& array, std::vector<float>& mask) {
  // An additive mask that hides nothing is all zeros.
  const bool is_additive =
      array.can_be_negative() &&
      (std::any_of(mask.begin(), mask.end(), [](float value) { return value < 0; }) ||
       std::none_of(mask.begin(), mask.end(), [](float value) { return value > 0; }));
  for (float& value : mask) {
    if (!std::isnan(value)) value = is_additive ? value >= 0 : value > 0;
  }
}

bool shows_any(const Tensor& mask, std::int64_t first_col, std::int64_t end_col) {
  for (std::int64_t row = 0; row < mask.rows; ++row) {
    for (std::int64_t col = first_col; col < end_col; ++col) {
      if (mask.at(row, col) != 0) return true;
    }
  }
  return false;
}

// A graph that joins the step's own keys to the end of a fixed cache has their columns last.
void close_gap_before_new_tokens(std::int64_t positions, Tensor& mask) {
  const std::int64_t past = positions - mask.rows;
  const std::int64_t first_new = mask.cols - mask.rows;
  if (past < 0 || shows_any(mask, past, first_new)) return;
  for (auto row = mask.values.begin(); row != mask.values.end(); row += mask.cols) {
    std::rotate(row + past, row + first_new, row + mask.cols);
  }
}

}  // namespace

std::vector<Tensor> read_matrices(const TensorId& id, const StoredArray& array,
                                  std::optional<std::int64_t> positions) {
  const Lengths lengths = three_lengths(id, array);
  std::vector<float> values = read_values(array);
  if (is_cache(id.name) && !array.rows_are_first && array.shape.size() > 2) {
    return cache_matrices(lengths, values, positions);
  }
  const std::int64_t rows = array.rows_are_first ? array.shape[0] : lengths[1];
  std::vector<Tensor> matrices(1);
  Tensor& tensor = matrices[0];
  tensor = {rows, static_cast<std::int64_t>(values.size()) / rows, std::move(values)};

  if (id.name == "mask") make_binary(array, tensor.values);
  if (is_step_input(id.name) && rows == 1) {
    std::swap(tensor.rows, tensor.cols);
  }
  if ((id.name == "final_norm" || id.name == "logits") && id.step == 0 && rows == positions) {
    tensor.values.erase(tensor.values.begin(), tensor.values.end() - tensor.cols);
    tensor.rows = 1;
  }
  return matrices;
}

void drop_unused_positions(const TensorId& id, std::int64_t positions, Tensor& tensor) {
  if (is_cache(id.name) && tensor.rows > positions) {
    tensor.rows = positions;
    tensor.values.resize(positions * tensor.cols);
  }
  if (id.name == "mask" && tensor.cols > positions) {
    close_gap_before_new_tokens(positions, tensor);
    std::int64_t cols = tensor.cols;
    while (cols > positions && !shows_any(tensor, cols - 1, cols)) --cols;
    set_columns(cols, tensor);
  }
}

void set_columns(std::int64_t cols, Tensor& tensor) {
  std::vector<float> values(tensor.rows * cols);
  for (std::int64_t row = 0; row < tensor.rows; ++row) {
    std::copy_n(&tensor.values[row * tensor.cols], std::min(cols, tensor.cols),
                &values[row * cols]);
  }
  tensor = {tensor.rows, cols, std::move(values)};
}

}  // namespace vp_npu

// Brings tensors from the shapes and conventions of other runtimes into ours.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "platform/tensors/stored_array.hpp"
#include "platform/tensors/tensor.hpp"

namespace vp_npu {

// Each matrix that the array may stand for, the likeliest first. Only a cache has more than one.
// Masks become 0 and 1. Throws InputError.
std::vector<Tensor> read_matrices(const TensorId& id, const StoredArray& array,
                                  std::optional<std::int64_t> positions);

// Cuts a fixed-shape cache or mask down to the positions in use. A mask keeps further columns as
// far as it makes them visible, since that is a fault.
void drop_unused_positions(const TensorId& id, std::int64_t positions, Tensor& tensor);

// Cuts rows short, or fills them up with zeros.
void set_columns(std::int64_t cols, Tensor& tensor);

}  // namespace vp_npu

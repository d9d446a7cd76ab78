// Constants whose rows are not a checkpoint's as they are stored.
#pragma once

#include <string>

#include "compiler/graph/graph.hpp"

namespace vp_npu {

Constant row_of_zeros(const std::string& name, std::int64_t cols);

// A convolution's row is [channel][tap] in a checkpoint, and its input's is [tap][channel].
void put_taps_first(Constant& weights, std::int64_t channels);

// Makes `constant` all of its parts for one layer, then all for the next, and so on. They have one
// size.
void stack_layers(Constant& constant, std::int64_t layers);

}  // namespace vp_npu

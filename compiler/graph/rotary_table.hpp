#pragma once

#include "compiler/graph/graph.hpp"

namespace vp_npu {

// A row holds the cosines of a position's angles, then their sines. If windowed layers turn at
// another rate, their rows follow.
Constant rotary_table(const ModelShape& model, std::int64_t positions);

}  // namespace vp_npu

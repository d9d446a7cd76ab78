// How the cores divide an operator: into `token_ways` along its tokens, and into shares along its
// columns or heads. The cores of one share need the same weights, and hand each tile on in a chain.
#pragma once

#include <cstdint>
#include <numeric>

#include "compiler/graph/graph.hpp"

namespace vp_npu {

struct Range {
  std::int64_t first;
  std::int64_t count;
};

// The first part is the largest.
inline Range part_of(std::int64_t total, std::int64_t parts, std::int64_t index) {
  const std::int64_t first = ceil_div(total * index, parts);
  return {first, ceil_div(total * (index + 1), parts) - first};
}

// A share of a segment's columns: whole folds of the array, if there are enough to go round.
inline Range columns_of(const Segment& segment, std::int64_t mac_cols, std::int64_t shares,
                        std::int64_t index) {
  const std::int64_t cols = segment.out.cols;
  const std::int64_t fold = std::lcm(segment.unit_cols(), mac_cols);
  const std::int64_t quantum = cols >= fold * shares ? fold : segment.unit_cols();
  const Range blocks = part_of(ceil_div(cols, quantum), shares, index);
  const std::int64_t first = blocks.first * quantum;
  return {first, std::min(blocks.count * quantum, cols - first)};
}

}  // namespace vp_npu

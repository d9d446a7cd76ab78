// What follows from the way in which a network's operators use its tensors.
#pragma once

#include "compiler/graph_file/description.hpp"

namespace vp_npu::graph_file {

// Whether it has to lie in DRAM, on bytes of its own.
bool needs_pinning(const Network& network, std::size_t tensor);

// With integer activations, a matmul takes blocks of `block_cols` that have a scale each. Vector
// operators can write those at once: into a tensor that only matmuls read, or in place of a node's
// result from which only matmuls go on.
bool is_for_matmuls(const Network& network, std::size_t tensor, std::int64_t block_cols);
bool result_is_for_matmuls(const Network& network, std::size_t node, std::int64_t block_cols);

// Whether the node may overwrite its input of that number.
bool is_last_use(const Network& network, std::size_t node, std::size_t input);

// The first tensor but `hidden` that passes from one section to another.
const Tensor* other_passing_tensor(const Network& network, std::size_t hidden);

// Whether the node's result is what a sample or route operator chooses by.
template <class Chooser>
bool gives_scores(const Network& network, const Node& node) {
  for (const Node& later : network.nodes) {
    if (later.as<Chooser>() != nullptr && node.out.exists() &&
        later.inputs.front().tensor == node.out.tensor) {
      return true;
    }
  }
  return false;
}

// Whether the logits can be those of some tokens alone.
bool has_plain_head(const Network& network);

}  // namespace vp_npu::graph_file

// Sharing the layers with a GPU. The hidden state passes to it and back through one place in DRAM.
#pragma once

#include "compiler/graph/graph.hpp"

namespace vp_npu {

// The NPU's graph. Its last activation is that place.
Graph with_hand_over(Graph graph);

// The GPU's graph, from the NPU's: only the layers and what they need in each pass.
Graph served_part(Graph graph);

}  // namespace vp_npu

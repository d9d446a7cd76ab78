// Sharing the layers with a GPU, or among the stages of a pipeline. The hidden state passes through
// one place in DRAM.
#pragma once

#include "compiler/graph/graph.hpp"

namespace vp_npu {

// With that place as its last activation, and operators of those names that write and read it.
Graph with_passage(Graph graph, const char* sender, const char* receiver);

// The NPU's graph, if it shares layers with the GPU.
Graph with_hand_over(Graph graph);

// The GPU's graph, from the NPU's: only the layers and what they need in each pass.
Graph served_part(Graph graph);

}  // namespace vp_npu

#pragma once

#include "compiler/graph/graph.hpp"

namespace vp_npu {

// Moves the row-wise operators that follow a projection into its segments, and tells a projection
// of the norm before it. Tensors that no longer exist are no longer exposed.
Graph fused(Graph graph);

// Cuts each activation to the columns that operators use.
void narrow_activations(Graph& graph);

}  // namespace vp_npu

// From a description to the compiler's graph, as the workload's precisions, lengths and cache shape
// it.
#pragma once

#include "compiler/graph/graph.hpp"

namespace vp_npu::graph_file {

// These take the workload's graph.
Graph lower_main(const Workload& workload);
Graph lower_encoder(const Workload& workload);

}  // namespace vp_npu::graph_file

#pragma once

#include "compiler/graph/graph.hpp"

namespace vp_npu {

// The transformer that the workload describes; of a speech model, the decoder.
Graph build_transformer(const Workload& workload);

}  // namespace vp_npu

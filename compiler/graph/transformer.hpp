#pragma once

#include "compiler/graph/graph.hpp"

namespace vp_npu {

// The decoder-only transformer that the workload describes.
Graph build_transformer(const Workload& workload);

}  // namespace vp_npu

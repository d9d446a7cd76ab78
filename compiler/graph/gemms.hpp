#pragma once

#include "compiler/graph/graph.hpp"

namespace vp_npu {

// A projection for each of the workload's GEMMs, with an input and an output of its own.
Graph build_gemms(const Workload& workload);

}  // namespace vp_npu

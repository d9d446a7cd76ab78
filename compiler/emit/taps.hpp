#pragma once

#include <vector>

#include "compiler/context.hpp"
#include "compiler/tiling/search.hpp"

namespace vp_npu {

// Where the plan keeps each tensor that the graph exposes.
std::vector<Tap> list_taps(const Graph& graph, const PhasePlan& plan);

std::vector<EndTensor> list_ends(const Graph& graph, const PhasePlan& plan);

}  // namespace vp_npu

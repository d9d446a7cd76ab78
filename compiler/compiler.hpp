// The static compiler: from a workload to command streams.
#pragma once

#include <vector>

#include "compiler/context.hpp"
#include "compiler/tiling/search.hpp"
#include "models/arch/isa/stream.hpp"

namespace vp_npu {

// The context, and the decisions that led to it.
struct Compilation {
  Graph graph;
  WeightImage weights;
  std::vector<PhasePlan> plans;  // these two as the context's phases
  std::vector<Stream> streams;
  Context context;
  std::int64_t mac_cols = 0;
};

// Throws InputError if the workload does not fit the hardware.
Compilation compile(const Workload& workload, const Hardware& hardware, const CostModel& costs);

}  // namespace vp_npu

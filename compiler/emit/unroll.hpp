// One layer of a stream, command by command, timed by the cost model.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "compiler/tiling/search.hpp"
#include "models/arch/isa/stream.hpp"

namespace vp_npu {

struct UnrolledTile {
  std::int64_t id;
  const Command& command;
  std::vector<std::int64_t> dependencies;
  double start_ns;  // as early as those allow, with no contention
  double latency_ns;
};

// Visits the first core's commands of that layer in the phase's first pass. A SYNC is no tile: it
// only hands its dependencies on.
void unroll_layer(const Stream& stream, const Phase& phase, std::int64_t layer,
                  const CostModel& costs, std::int64_t mac_cols,
                  const std::function<void(const UnrolledTile&)>& visit);

}  // namespace vp_npu

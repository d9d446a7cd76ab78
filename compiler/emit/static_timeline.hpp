#pragma once

#include <cstdint>
#include <optional>
#include <ostream>

#include "compiler/compiler.hpp"

namespace vp_npu {

// static_timeline.json: each phase's schedule, estimates, tile DAG and DMA plan, with loops rolled;
// and one layer tile by tile, if asked for.
void write_static_timeline(const Compilation& compilation, const CostModel& costs,
                           std::optional<std::int64_t> unrolled_layer, std::ostream& out);

}  // namespace vp_npu

#pragma once

#include "compiler/tiling/search.hpp"
#include "models/arch/isa/stream.hpp"

namespace vp_npu {

// A stream with one entry point, named after the phase. Operator `i` of the graph has the id `i +
// 1`.
Stream schedule_phase(const Target& target, const PhasePlan& plan);

}  // namespace vp_npu

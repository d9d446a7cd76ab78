#pragma once

#include "compiler/tiling/search.hpp"
#include "models/arch/isa/stream.hpp"

namespace vp_npu {

// A stream with one entry point, named after the phase, and a section for each of its cores.
Stream schedule_phase(const Target& target, const PhasePlan& plan);

}  // namespace vp_npu

#pragma once

#include "compiler/tiling/search.hpp"

namespace vp_npu {

// Gives every buffer its offset: after the resident activations comes the stream ring, and after
// that the scratch space, which each operator has to itself in turn.
void plan_sram(PhasePlan& plan);

// The ring while that operator runs.
Buffer stream_of(const PhasePlan& plan, const Tiling& tiling);

}  // namespace vp_npu

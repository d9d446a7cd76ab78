// What a projection's search, its cost and its schedule must agree on.
#pragma once

#include "compiler/tiling/operator_tiles.hpp"

namespace vp_npu {

// A residual sum is loaded where its result will be.
inline bool shares_output_buffer(const Segment& segment, const Step& step) {
  return &step == &segment.steps.back() && step.op.b.kind == View::Kind::kActivation &&
         segment.out.kind == View::Kind::kActivation && step.op.b.index == segment.out.index &&
         step.op.b.first_col == segment.out.first_col;
}

// Finished tiles occupy the last engine. With one tile in flight the array waits for them anyway,
// so the inputs take that engine too, and the weights keep theirs.
inline QueueId input_loader(const DmaRoles& dma, const Tiling& tiling) {
  return dma.load(tiling.slots > 1 && !tiling.keeps_input);
}

}  // namespace vp_npu

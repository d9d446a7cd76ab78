#include "compiler/memory/sram_plan.hpp"

#include <algorithm>

namespace vp_npu {

Buffer stream_of(const PhasePlan& plan, const Tiling& tiling) {
  Buffer stream = plan.stream;
  if (!plan.prefetches) stream.pitch = tiling.stream_bytes;
  return stream;
}

void plan_sram(PhasePlan& plan) {
  plan.stream = {1, 0, kStreamSlots, plan.activations.sram_bytes};
  for (const Tiling& tiling : plan.tilings)
    plan.stream.pitch = std::max(plan.stream.pitch, tiling.stream_bytes);

  for (Tiling& tiling : plan.tilings) {
    std::int64_t end = plan.stream.offset + stream_of(plan, tiling).bytes();
    for (Buffer& buffer : tiling.buffers) {
      buffer.offset = end;
      end += buffer.bytes();
    }
    plan.sram_bytes = std::max(plan.sram_bytes, end);
  }
}

}  // namespace vp_npu

// Reads a layer's smart_mask cache and mask out of DRAM, in the form that the static layout has.
#pragma once

#include <cstdint>

#include "platform/soc/context_memory.hpp"
#include "platform/tensors/tensor.hpp"

namespace vp_npu {

// `position` is that of the pass's first token, and `positions` are in use after its step.
struct SmartMaskTensors {
  const ContextMemory& memory;
  std::int64_t pass_tokens;
  std::int64_t layer;

  Tensor cache(const Tap& tap, std::int64_t position, std::int64_t positions) const;
  Tensor mask(const Tap& tap, std::int64_t position, std::int64_t tokens,
              std::int64_t positions) const;
};

}  // namespace vp_npu

// Works out an attention operator's mask from the commands that the vector units ran.
#pragma once

#include <cstdint>

#include "models/arch/isa/instruction.hpp"
#include "platform/tensors/tensor.hpp"

namespace vp_npu {

class MaskRecorder {
 public:
  // A token has `stacked_heads` rows in a tile. A position is visible if it is to any head.
  MaskRecorder(std::int64_t tokens, std::int64_t positions, std::int64_t stacked_heads);

  void add(const Command& command);
  const Tensor& mask() const { return mask_; }

 private:
  std::int64_t stacked_heads_;
  Tensor mask_;
};

}  // namespace vp_npu

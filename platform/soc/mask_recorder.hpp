// Works out an attention operator's mask from the commands that the vector unit ran.
#pragma once

#include <cstdint>
#include <vector>

#include "models/arch/isa/instruction.hpp"
#include "platform/tensors/tensor.hpp"

namespace vp_npu {

class MaskRecorder {
 public:
  // For `tokens` rows from `position` on, of `positions` columns. A token has `stacked_heads` rows
  // in a tile. All heads share the mask, so the first ones stand for them.
  MaskRecorder(std::int64_t position, std::int64_t tokens, std::int64_t positions,
               std::int64_t stacked_heads);

  void add(const Command& command);
  const Tensor& mask() const { return mask_; }

 private:
  void close_tile(std::int64_t tokens);

  std::int64_t position_;
  std::int64_t stacked_heads_;
  std::int64_t rows_done_ = 0;
  std::vector<Vector> steps_;  // of the open tile of tokens
  Tensor mask_;
};

}  // namespace vp_npu

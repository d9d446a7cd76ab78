#include "platform/soc/mask_recorder.hpp"

#include <algorithm>

#include "models/arch/isa/band.hpp"

namespace vp_npu {

MaskRecorder::MaskRecorder(std::int64_t tokens, std::int64_t positions, std::int64_t stacked_heads)
    : stacked_heads_(stacked_heads),
      mask_{tokens, positions, std::vector<float>(tokens * positions)} {}

// The compiler labels each step with its first token and its first position.
void MaskRecorder::add(const Command& command) {
  if (command.opcode() != Opcode::kSoftmaxStep) return;
  const auto step = command.as<Vector>();
  if (step.seed < 0 || step.first_index < 0) return;
  const std::int64_t tokens = std::min(step.rows / stacked_heads_, mask_.rows - step.seed);
  for (std::int64_t token = 0; token < tokens; ++token) {
    const auto [first, end] = visible_columns(step.band, token * stacked_heads_, step.cols);
    for (std::int64_t col = first; col < std::min(end, mask_.cols - step.first_index); ++col)
      mask_.values[(step.seed + token) * mask_.cols + step.first_index + col] = 1;
  }
}

}  // namespace vp_npu

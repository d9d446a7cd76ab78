#include "platform/soc/mask_recorder.hpp"

#include <algorithm>

#include "models/arch/isa/band.hpp"

namespace vp_npu {

MaskRecorder::MaskRecorder(std::int64_t position, std::int64_t tokens, std::int64_t positions,
                           std::int64_t stacked_heads)
    : position_(position),
      stacked_heads_(stacked_heads),
      mask_{tokens, positions, std::vector<float>(tokens * positions)} {}

void MaskRecorder::add(const Command& command) {
  if (rows_done_ == mask_.rows) return;
  if (command.opcode() == Opcode::kSoftmaxStep) steps_.push_back(command.as<Vector>());
  if (command.opcode() == Opcode::kSoftmaxEnd)
    close_tile(std::min(command.as<Vector>().rows / stacked_heads_, mask_.rows - rows_done_));
}

// A tile's steps cover the positions up to its last token's, without a gap.
void MaskRecorder::close_tile(std::int64_t tokens) {
  std::int64_t start = position_ + rows_done_ + tokens;
  for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
    start -= step->cols;
    for (std::int64_t token = 0; token < tokens; ++token) {
      const auto [first, end] = visible_columns(step->band, token * stacked_heads_, step->cols);
      for (std::int64_t col = std::max<std::int64_t>(start + first, 0); col < start + end; ++col)
        mask_.values[(rows_done_ + token) * mask_.cols + col] = 1;
    }
  }
  rows_done_ += tokens;
  steps_.clear();
}

}  // namespace vp_npu

#include "models/numerics/spans.hpp"

namespace vp_npu {
namespace {

bool is_grouped(const Operand& operand) {
  return operand.scale_type != 0 && operand.group != 0;
}

}  // namespace

SpanWalk::SpanWalk(const Operand& operand, std::int64_t cols)
    : cols_(cols),
      bits_(bits_of(static_cast<DataType>(operand.type))),
      scale_bytes_(scale_bytes_of(operand)),
      block_pitch_(operand.block_pitch),
      scale_address_(operand.scales),
      block_{0, operand.block_cols == 0 ? cols : operand.block_cols, operand.address,
             operand.scales},
      group_(is_grouped(operand) ? operand.group : block_.count),
      scale_block_pitch_(is_grouped(operand) ? operand.block_pitch : 0) {}

void find_spans(const Operand& operand, std::int64_t cols, std::vector<ColumnSpan>& spans) {
  spans.clear();
  SpanWalk walk(operand, cols);
  for (ColumnSpan span{}; walk.next(span);) spans.push_back(span);
}

}  // namespace vp_npu

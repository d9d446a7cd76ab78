// An operand's rows, cut into the runs that a kernel can take in one loop.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "models/arch/data_type.hpp"
#include "models/arch/isa/formats.hpp"

namespace vp_npu {

// Columns that are adjacent in memory and share a scale. The addresses are those of row 0.
struct ColumnSpan {
  std::int64_t first;
  std::int64_t count;
  std::int64_t address;
  std::int64_t scale_address;
  bool starts_mid_byte;  // an int4 after a group of odd size
};

// Gives an operand's spans from left to right.
class SpanWalk {
 public:
  SpanWalk(const Operand& operand, std::int64_t cols);

  // False after the last.
  bool next(ColumnSpan& span) {
    if (block_.first >= cols_) return false;
    const std::int64_t count = std::min(block_.count, cols_ - block_.first);
    span = {block_.first + done_, std::min(group_, count - done_),
            block_.address + done_ * bits_ / 8, scale_address_, done_ * bits_ % 8 != 0};
    done_ += group_;
    scale_address_ += scale_bytes_;
    if (done_ >= count) {
      block_.first += block_.count;
      block_.address += block_pitch_;
      scale_address_ = block_.scale_address += scale_block_pitch_;
      done_ = 0;
    }
    return true;
  }

 private:
  std::int64_t cols_, bits_, scale_bytes_, block_pitch_, scale_address_;
  ColumnSpan block_;  // the current one, at its full width
  std::int64_t group_, scale_block_pitch_;
  std::int64_t done_ = 0;  // columns of that block
};

// Replaces the contents of `spans`.
void find_spans(const Operand& operand, std::int64_t cols, std::vector<ColumnSpan>& spans);

// Whether converting stored elements to `unpack_type` can change them.
constexpr bool unpacking_rounds(DataType type, DataType unpack_type) {
  return unpack_type != DataType::kNone && unpack_type != type && unpack_type != DataType::kFp32 &&
         type != DataType::kInt4 && (type != DataType::kInt8 || unpack_type == DataType::kInt4);
}

}  // namespace vp_npu

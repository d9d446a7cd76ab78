// An operand's rows, cut into the runs that a kernel can take in one loop.
#pragma once

#include <cstdint>
#include <vector>

#include "models/arch/data_type.hpp"
#include "models/arch/isa/formats.hpp"

namespace vp_npu {

// Columns that are adjacent in memory and share a scale. The addresses are those of row 0.
struct Span {
  std::int64_t first;
  std::int64_t count;
  std::int64_t address;
  std::int64_t scale_address;
  bool starts_mid_byte;  // an int4 after a group of odd size
};

// Replaces the contents of `spans`.
void find_spans(const Operand& operand, std::int64_t cols, std::vector<Span>& spans);

// Whether converting stored elements to `unpack_type` can change them.
constexpr bool unpacking_rounds(DataType type, DataType unpack_type) {
  return unpack_type != DataType::kNone && unpack_type != type && unpack_type != DataType::kFp32 &&
         type != DataType::kInt4 && (type != DataType::kInt8 || unpack_type == DataType::kInt4);
}

}  // namespace vp_npu

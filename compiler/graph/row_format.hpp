// How a row of activations, keys or values is stored: as plain elements, or as blocks of integers,
// each led by its scale and perhaps a zero point.
#pragma once

#include <cstdint>

#include "models/arch/data_type.hpp"
#include "models/arch/isa/formats.hpp"

namespace vp_npu {

struct RowFormat {
  DataType type = DataType::kNone;
  std::int64_t block_cols = 0;  // 0 for plain elements
  bool zero_points = false;

  // An int16 scale would underflow fp16.
  DataType scale_type() const {
    if (block_cols == 0) return DataType::kNone;
    return type == DataType::kInt8 ? DataType::kFp16 : DataType::kFp32;
  }
  std::int64_t lead_bytes() const { return bytes_of(scale_type(), zero_points ? 2 : 1); }

  // `cols` must be whole blocks.
  std::int64_t bytes(std::int64_t cols) const {
    return bytes_of(type, cols) + (block_cols == 0 ? 0 : cols / block_cols * lead_bytes());
  }

  // The rows that start at `address`.
  template <class V = std::int64_t>
  OperandOf<V> operand(const V& address = 0, std::int64_t pitch = 0) const {
    OperandOf<V> rows{address + lead_bytes(), static_cast<std::int64_t>(type), pitch};
    if (block_cols == 0) return rows;
    rows.block_cols = rows.group = block_cols;
    rows.block_pitch = bytes(block_cols);
    rows.scales = address;
    rows.scale_type = static_cast<std::int64_t>(scale_type());
    rows.scale_pitch = pitch;
    rows.zero_points = zero_points ? 1 : 0;
    return rows;
  }
};

}  // namespace vp_npu

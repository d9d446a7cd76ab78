// Rows of an Operand as floats. An element with a scale stands for (stored - zero point) * scale.
//
// The operand's addresses are offsets into `memory`, and the caller has checked them.
#pragma once

#include <cstdint>

#include "models/arch/data_type.hpp"
#include "models/arch/isa/formats.hpp"

namespace vp_npu {

// Room for some rows of an operand.
struct RowBuffer {
  std::int64_t first_row;
  std::int64_t rows;
  std::int64_t cols;
  float* values;
  std::int64_t stride;  // in floats
};

// The stored elements are converted to `unpack_type`, if there is one, before their scales apply.
void read_rows(const std::uint8_t* memory, const Operand& operand, const RowBuffer& to,
               DataType unpack_type = DataType::kNone);

inline void read_row(const std::uint8_t* memory, const Operand& operand, std::int64_t row,
                     std::int64_t cols, float* values, DataType unpack_type = DataType::kNone) {
  read_rows(memory, operand, {row, 1, cols, values, cols}, unpack_type);
}

// Also chooses and writes the scales and zero points, if the operand has them: each group's largest
// magnitude, or with zero points its range and 0, spans the integer type. Overwrites `values`.
void write_row(std::uint8_t* memory, const Operand& operand, std::int64_t row, std::int64_t cols,
               float* values);

}  // namespace vp_npu

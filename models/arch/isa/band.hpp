// What a Band leaves visible of a matrix.
#pragma once

#include <cstdint>

#include "models/arch/isa/formats.hpp"

namespace vp_npu {

// The columns from `first` up to but not including `end`; never reversed.
struct ColumnRange {
  std::int64_t first;
  std::int64_t end;
};

ColumnRange visible_columns(const Band& band, std::int64_t row, std::int64_t cols);

// In constant time.
std::int64_t visible_elements(const Band& band, std::int64_t rows, std::int64_t cols);

// The products of a MATMUL that its band does not mask.
std::int64_t useful_macs(const Matmul& matmul);

}  // namespace vp_npu

#include "models/arch/isa/band.hpp"

#include <algorithm>

namespace vp_npu {
namespace {

std::int64_t within(std::int64_t column, std::int64_t cols) {
  return std::clamp<std::int64_t>(column, 0, cols);
}

// The sum of within(i, cols) over all i below `end`: a triangle, then a rectangle.
std::int64_t ramp_area(std::int64_t end, std::int64_t cols) {
  const std::int64_t rising = within(end, cols);
  return rising * (rising - 1) / 2 + std::max<std::int64_t>(end - cols, 0) * cols;
}

}  // namespace

ColumnRange visible_columns(const Band& band, std::int64_t row, std::int64_t cols) {
  if (band.rows_per_position == 0) return {0, cols};
  const std::int64_t end = band.diagonal + row / band.rows_per_position + 1;
  return {band.window == 0 ? 0 : within(end - band.window, cols), within(end, cols)};
}

std::int64_t visible_elements(const Band& band, std::int64_t rows, std::int64_t cols) {
  if (band.rows_per_position == 0) return rows * cols;
  const std::int64_t positions = rows / band.rows_per_position;
  const std::int64_t last_rows = rows % band.rows_per_position;
  // The elements left of a staircase that starts at column `edge`.
  const auto left_of = [&](std::int64_t edge) {
    return (ramp_area(edge + positions, cols) - ramp_area(edge, cols)) * band.rows_per_position +
           within(edge + positions, cols) * last_rows;
  };
  const std::int64_t end = band.diagonal + 1;
  return left_of(end) - (band.window == 0 ? 0 : left_of(end - band.window));
}

std::int64_t useful_macs(const Matmul& matmul) {
  return matmul.band_on_a != 0 ? visible_elements(matmul.band, matmul.m, matmul.k) * matmul.n
                               : visible_elements(matmul.band, matmul.m, matmul.n) * matmul.k;
}

}  // namespace vp_npu

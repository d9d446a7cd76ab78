#include "compiler/weights/matrix_layout.hpp"

#include <algorithm>
#include <numeric>

namespace vp_npu {
namespace {

// A panel is the least depth of a tile: wide enough to feed the array, narrow enough for any SRAM.
constexpr std::int64_t kLeastPanelCols = 128;
constexpr std::int64_t kMostPanelCols = 512;

// A panel splits no group of weights and no block of inputs, and if it can, no fold of the array.
std::int64_t panel_cols(std::int64_t group, std::int64_t input_block, std::int64_t mac_rows) {
  const std::int64_t whole =
      std::lcm(std::max<std::int64_t>(group, 1), std::max<std::int64_t>(input_block, 1));
  const std::int64_t all = std::lcm(whole, mac_rows);
  return round_up(kLeastPanelCols, all <= kMostPanelCols || whole == 1 ? all : whole);
}

}  // namespace

std::int64_t MatrixLayout::row_bytes() const {
  std::int64_t sum = 0;
  for (const Panels& alike : panels) sum += alike.count * alike.row_bytes;
  return sum;
}

MatrixLayout lay_out(const Constant& constant, std::int64_t mac_rows) {
  const DataType type = constant.format.stored;
  const bool scaled = is_integer(type) && type != DataType::kInt32;  // that type holds indices
  const std::int64_t group = scaled ? constant.format.group : 0;
  const std::int64_t width =
      constant.in_panels ? panel_cols(group, constant.input_block_cols, mac_rows) : constant.cols;

  MatrixLayout layout;
  const auto add = [&](std::int64_t count, std::int64_t first_col, std::int64_t cols) {
    if (count == 0 || cols == 0) return;
    const std::int64_t scale_bytes = group == 0 ? 0 : bytes_of(kScaleType, ceil_div(cols, group));
    const std::int64_t row_bytes = scale_bytes + bytes_of(constant.format.stored, cols);
    const std::int64_t pitch = row_bytes * constant.rows;
    layout.panels.push_back({count, first_col, cols, scale_bytes, row_bytes, layout.bytes, pitch});
    layout.bytes = round_up(layout.bytes + count * pitch, kAlignment);
  };
  const std::int64_t rest = constant.cols % width;
  add(constant.cols / width, 0, width);
  add(1, constant.cols - rest, rest);

  if (scaled && group == 0) {
    layout.has_row_scales = true;
    layout.row_scales_offset = layout.bytes;
    layout.bytes += round_up(bytes_of(kScaleType, constant.rows), kAlignment);
  }
  return layout;
}

}  // namespace vp_npu

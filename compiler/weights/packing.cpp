#include "compiler/weights/packing.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "models/numerics/number_formats.hpp"

namespace vp_npu {
namespace {

constexpr std::int64_t kRowsAtOnce = 64;

void read_row(const Constant& constant, Instance instance, std::int64_t row,
              const WeightSource& source, float* values) {
  if (constant.formula) return constant.formula(source, row, values);
  for (const ConstantPart& part : constant.parts) {
    if (constant.parts_are_columns) {
      source({part.name, instance.layer, row, part.size}, values);
      values += part.size;
    } else {
      if (row < part.size)
        return source({part.name, instance.layer, instance.expert * part.size + row, constant.cols},
                      values);
      row -= part.size;
    }
  }
}

// Divides the values by their scale, and stores it. The largest magnitude gets the most negative
// level, so that no level goes unused.
void take_scale(DataType type, float* values, std::int64_t count, std::uint8_t* scale_bytes) {
  const float extreme = *std::max_element(
      values, values + count, [](float a, float b) { return std::abs(a) < std::abs(b); });
  const float scale = round_to(kScaleType, -std::ldexp(extreme, 1 - bits_of(type)));
  encode_elements(kScaleType, &scale, 1, scale_bytes);
  for (std::int64_t i = 0; i < count; ++i) values[i] = scale == 0 ? 0 : values[i] / scale;
}

void pack_panel_row(const WeightFormat& format, const Panels& panels, float* values,
                    std::uint8_t* bytes) {
  for (std::int64_t col = 0; panels.scale_bytes != 0 && col < panels.cols; col += format.group) {
    take_scale(format.stored, values + col, std::min(format.group, panels.cols - col),
               bytes + bytes_of(kScaleType, col / format.group));
  }
  encode_elements(format.stored, values, panels.cols, bytes + panels.scale_bytes);
}

}  // namespace

void pack_constant(const Constant& constant, const MatrixLayout& layout, Instance instance,
                   const WeightSource& source, std::int64_t offset, const ByteSink& sink) {
  std::vector<float> values(std::min(kRowsAtOnce, constant.rows) * constant.cols);
  std::vector<std::uint8_t> bytes;
  for (std::int64_t first = 0; first < constant.rows; first += kRowsAtOnce) {
    const std::int64_t rows = std::min(kRowsAtOnce, constant.rows - first);
    const auto row_values = [&](std::int64_t row) { return &values[row * constant.cols]; };
    // Writes the rows' share of an array that has `row_bytes` for each row of the constant.
    const auto write = [&](std::int64_t array, std::int64_t row_bytes, const auto& pack_row) {
      bytes.resize(rows * row_bytes);
      for (std::int64_t row = 0; row < rows; ++row)
        pack_row(row_values(row), &bytes[row * row_bytes]);
      sink(offset + array + first * row_bytes, bytes.data(), rows * row_bytes);
    };

    for (std::int64_t row = 0; row < rows; ++row)
      read_row(constant, instance, first + row, source, row_values(row));
    if (layout.has_row_scales) {
      write(layout.row_scales_offset, bytes_of(kScaleType), [&](float* row, std::uint8_t* out) {
        take_scale(constant.format.stored, row, constant.cols, out);
      });
    }
    for (const Panels& panels : layout.panels) {
      for (std::int64_t panel = 0; panel < panels.count; ++panel) {
        write(panels.offset + panel * panels.pitch, panels.row_bytes,
              [&](float* row, std::uint8_t* out) {
                pack_panel_row(constant.format, panels,
                               row + panels.first_col + panel * panels.cols, out);
              });
      }
    }
  }
}

}  // namespace vp_npu

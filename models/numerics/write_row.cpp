#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "models/numerics/number_formats.hpp"
#include "models/numerics/operand_rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/numerics/write_row.cpp"
#include "models/numerics/simd/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace vp_npu::HWY_NAMESPACE {
namespace {

using ScaleAndZero = std::array<float, 2>;  // in their stored order

std::int64_t values_per_scale(const Operand& operand) {
  return operand.zero_points != 0 ? 2 : 1;
}

// Calls `visit(offset, first, count)` for each block: its distance in bytes from the first block,
// and its columns.
template <class Visit>
void for_each_block(const Operand& operand, std::int64_t cols, Visit&& visit) {
  const std::int64_t width = operand.block_cols == 0 ? cols : operand.block_cols;
  for (std::int64_t first = 0, offset = 0; first < cols; first += width) {
    visit(offset, first, std::min(width, cols - first));
    offset += operand.block_pitch;
  }
}

// Calls `visit(address, first, count)` for each scale of a row, with the columns that share it.
template <class Visit>
void for_each_scale(const Operand& operand, std::int64_t row, std::int64_t cols, Visit&& visit) {
  if (operand.scale_type == 0 || cols == 0) return;
  const std::int64_t scales = operand.scales + row * operand.scale_pitch;
  if (operand.group == 0) return visit(scales, 0, cols);
  const std::int64_t scale_bytes = scale_bytes_of(operand);
  for_each_block(operand, cols, [&](std::int64_t offset, std::int64_t first, std::int64_t count) {
    for (std::int64_t done = 0; done < count; done += operand.group, offset += scale_bytes) {
      visit(scales + offset, first + done, std::min(operand.group, count - done));
    }
  });
}

// The nearest scale that `type` stores, unless `steps` of that would fall short of `span`, as they
// do when a small scale underflows; then a slightly larger one.
float storable_scale(DataType type, float span, float steps) {
  const float exact = span / steps;
  float scale = round_to(type, exact);
  float extra = std::max(exact * 0x1p-12F, std::numeric_limits<float>::min());
  while (span > (steps + 0.5F) * scale) {
    scale = round_to(type, exact + extra);
    extra *= 2;
  }
  return scale;
}

ScaleAndZero choose_scale(const Operand& operand, const float* values, std::int64_t count) {
  const auto type = static_cast<DataType>(operand.type);
  const auto scale_type = static_cast<DataType>(operand.scale_type);
  if (!is_integer(type)) return {1, 0};
  const float lowest = smallest_of(values, count, 0);
  const float highest = largest_of(values, count, 0);
  const auto half_range = static_cast<float>(std::int64_t{1} << (bits_of(type) - 1));
  const bool is_unsigned = type == DataType::kUint16;
  if (is_unsigned && operand.zero_points == 0)
    return {storable_scale(scale_type, highest, 2 * half_range - 1), 0};
  const float middle = is_unsigned ? half_range : 0;
  if (operand.zero_points != 0 && lowest < highest) {
    const float scale = storable_scale(scale_type, highest - lowest, 2 * half_range - 1);
    const float zero = std::rint(middle - half_range - lowest / scale);
    // A 16-bit float cannot hold every zero point of a wide integer, but it can hold the middle.
    if (round_to(scale_type, zero) == zero) return {scale, zero};
  }
  return {storable_scale(scale_type, std::max(highest, -lowest), half_range - 1), middle};
}

void encode_row(std::uint8_t* memory, const Operand& operand, std::int64_t row, std::int64_t cols,
                float* values) {
  const auto quantise = [&](std::int64_t address, std::int64_t first, std::int64_t count) HWY_ATTR {
    const ScaleAndZero stored = choose_scale(operand, values + first, count);
    encode_elements(static_cast<DataType>(operand.scale_type), stored.data(),
                    values_per_scale(operand), memory + address);
    const float scale = stored[0];
    const float zero = stored[1];
    if (scale == 0) return;  // the group is all zeros
    const auto to_steps = [&](Floats x) HWY_ATTR { return x / splat(scale) + splat(zero); };
    map_lanes(count, values + first, to_steps, values + first);
  };
  for_each_scale(operand, row, cols, quantise);
  const std::int64_t start = operand.address + row * operand.pitch;
  for_each_block(operand, cols, [&](std::int64_t offset, std::int64_t first, std::int64_t count) {
    encode_elements(static_cast<DataType>(operand.type), values + first, count,
                    memory + start + offset);
  });
}

}  // namespace
}  // namespace vp_npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vp_npu {

HWY_EXPORT(encode_row);

void write_row(std::uint8_t* memory, const Operand& operand, std::int64_t row, std::int64_t cols,
               float* values) {
  HWY_DYNAMIC_DISPATCH(encode_row)(memory, operand, row, cols, values);
}

}  // namespace vp_npu
#endif

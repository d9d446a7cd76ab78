// What the kernels' tests share.
#pragma once

#include <array>
#include <cmath>
#include <functional>
#include <vector>

#include "models/numerics/kernels.hpp"
#include "models/numerics/number_formats.hpp"
#include "models/numerics/operand_rows.hpp"
#include "models/numerics/simd/targets.hpp"
#include "tests/support/property.hpp"

namespace vp_npu::test {

// Runs `test` on each compiled Highway target that this CPU supports.
inline void on_every_target(const std::function<void()>& test) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    INFO("on " << hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    test();
  }
  hwy::SetSupportedTargetsForTest(0);
}

inline void check_on_every_target(int cases, void (*property)()) {
  on_every_target([=] { check_property(cases, property); });
}

using Index = std::int64_t;
using Formula = std::function<double(Index row, Index col)>;

constexpr Index code(DataType type) {
  return static_cast<Index>(type);
}

// Values from -2 to 2 without a pattern.
inline Formula noise(double seed) {
  return [seed](Index row, Index col) { return 2 * std::sin(seed + 12.9 * row + 7.3 * col * col); };
}

// Memory that is read element by element, with the address formulas of formats.hpp.
struct Memory {
  std::vector<std::uint8_t> bytes;

  Index reserve(Index size) {
    bytes.resize(bytes.size() + size);
    return static_cast<Index>(bytes.size()) - size;
  }

  void fill(const Operand& operand, Index rows, Index cols, const Formula& formula) {
    std::vector<float> values(cols);
    for (Index row = 0; row < rows; ++row) {
      for (Index col = 0; col < cols; ++col) values[col] = formula(row, col);
      write_row(bytes.data(), operand, row, cols, values.data());
    }
  }

  Operand fp32(Index rows, Index cols, const Formula& formula) {
    const Operand operand{reserve(rows * cols * 4), code(DataType::kFp32), cols * 4};
    fill(operand, rows, cols, formula);
    return operand;
  }

  // Any type, blocks, groups and zero points.
  Operand any_layout(Index rows, Index cols) {
    Operand operand{0, pick(code(DataType::kInt4), code(DataType::kFp32))};
    operand.block_cols = pick(0, 1) * pick(1, cols + 2);
    const Index width = operand.block_cols == 0 ? cols : operand.block_cols;
    operand.pitch = width * 4 + pick(0, 3);
    operand.scale_pitch = width * 8;
    operand.block_pitch = rows * (operand.pitch + operand.scale_pitch);
    operand.address = reserve(ceil_div(cols, width) * operand.block_pitch);
    operand.scales = operand.address + rows * operand.pitch;
    operand.scale_type = pick_one<Index>({0, code(DataType::kFp16), code(DataType::kFp32)});
    operand.group = pick(0, 1) * pick(1, width);
    operand.zero_points = pick(0, 1);
    return operand;
  }

  // As the compiler lays out weights: whole vectors, each row of a block led by its scales.
  Operand packed_layout(Index rows, Index cols) {
    Operand operand{0, pick(code(DataType::kInt4), code(DataType::kFp32))};
    if (pick(0, 1) != 0) operand.type = pick(code(DataType::kInt4), code(DataType::kInt8));
    operand.block_cols = 16 * pick(1, 8);
    operand.scale_type =
        pick_one<Index>({0, code(DataType::kFp16), code(DataType::kBf16), code(DataType::kFp32)});
    operand.group = 16 * pick(0, 3);
    operand.zero_points = pick(0, 1);
    const Index scales = operand.group == 0 ? 1 : ceil_div(operand.block_cols, operand.group);
    const Index lead =
        bytes_of(static_cast<DataType>(operand.scale_type), scales * (1 + operand.zero_points));
    operand.pitch = lead + bytes_of(static_cast<DataType>(operand.type), operand.block_cols);
    operand.scale_pitch = operand.pitch;
    operand.block_pitch = rows * operand.pitch;
    reserve(pick(0, 3));
    operand.scales = reserve(ceil_div(cols, operand.block_cols) * operand.block_pitch);
    operand.address = operand.scales + lead;
    return operand;
  }

  Operand indices(Index rows, Index cols) {
    return {reserve(rows * cols * 4), code(DataType::kInt32), cols * 4};
  }

  std::uint8_t* index_bytes(const Operand& operand, Index row, Index col) {
    return &bytes[operand.address + row * operand.pitch + col * 4];
  }

  Index index_at(const Operand& operand, Index row, Index col = 0) {
    return decode_int32(index_bytes(operand, row, col));
  }

  double element(Index type, Index address, Index index) const {
    std::array<float, 2> pair{};  // int4 shares a byte
    const Index odd = index % 2;
    const auto stored = static_cast<DataType>(type);
    decode_elements(stored, &bytes[address + bytes_of(stored, index - odd)], 1 + odd, pair.data());
    return pair[odd];
  }

  double at(const Operand& operand, Index row, Index col) const {
    const Index block = operand.block_cols == 0 ? 0 : col / operand.block_cols;
    const Index skipped = block * operand.block_pitch;
    const Index inner = col - block * operand.block_cols;
    const double stored =
        element(operand.type, operand.address + skipped + row * operand.pitch, inner);
    if (operand.scale_type == 0) return stored;
    const Index scales =
        operand.scales + row * operand.scale_pitch + (operand.group == 0 ? 0 : skipped);
    const Index index = operand.group == 0 ? 0 : inner / operand.group * (1 + operand.zero_points);
    const double zero =
        operand.zero_points == 0 ? 0 : element(operand.scale_type, scales, index + 1);
    return (stored - zero) * element(operand.scale_type, scales, index);
  }

  bool holds(const Operand& operand, Index rows, Index cols, const Formula& expected,
             double tolerance = 1e-4) const {
    for (Index i = 0; i < rows * cols; ++i) {
      const double found = at(operand, i / cols, i % cols);
      const double wanted = expected(i / cols, i % cols);
      const bool agree = found == wanted || std::abs(found - wanted) <= tolerance;
      if (!agree) return false;
    }
    return true;
  }
};

inline double sum_over(Index count, const std::function<double(Index)>& term) {
  double sum = 0;
  for (Index i = 0; i < count; ++i) sum += term(i);
  return sum;
}

inline Band any_band() {
  return {pick(0, 4), pick(-12, 40), pick(0, 1) * pick(1, 20)};
}

inline bool sees(const Band& band, Index row, Index col) {
  if (band.rows_per_position == 0) return true;
  const Index last = band.diagonal + row / band.rows_per_position;
  return col <= last && (band.window == 0 || col > last - band.window);
}

}  // namespace vp_npu::test

#include "models/numerics/kernels.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "models/arch/isa/band.hpp"
#include "models/numerics/number_formats.hpp"
#include "models/numerics/operand_rows.hpp"
#include "tests/support/property.hpp"

namespace vp_npu::test {
namespace {

using Index = std::int64_t;
using Formula = std::function<double(Index row, Index col)>;

constexpr Index code(DataType type) {
  return static_cast<Index>(type);
}

// Values from -2 to 2 without a pattern.
Formula noise(double seed) {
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

  double element(Index type, Index address, Index index) const {
    std::vector<float> values(index + 1);
    decode_elements(static_cast<DataType>(type), &bytes[address], index + 1, values.data());
    return values[index];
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
      const double error = at(operand, i / cols, i % cols) - expected(i / cols, i % cols);
      if (std::isnan(error) || std::abs(error) > tolerance) return false;
    }
    return true;
  }
};

double sum_over(Index count, const std::function<double(Index)>& term) {
  double sum = 0;
  for (Index i = 0; i < count; ++i) sum += term(i);
  return sum;
}

Band any_band() {
  return {pick(0, 4), pick(-12, 40), pick(0, 1) * pick(1, 20)};
}

bool sees(const Band& band, Index row, Index col) {
  if (band.rows_per_position == 0) return true;
  const Index last = band.diagonal + row / band.rows_per_position;
  return col <= last && (band.window == 0 || col > last - band.window);
}

TEST_CASE("A band's visible elements are counted exactly", "[kernels]") {
  check_property(300, [] {
    const Band band = any_band();
    const Index rows = pick(0, 40);
    const Index cols = pick(1, 40);
    RC_ASSERT(visible_elements(band, rows, cols) ==
              sum_over(rows * cols, [&](Index i) { return sees(band, i / cols, i % cols); }));
  });
}

TEST_CASE("A written row comes back within half a step of its type", "[kernels]") {
  check_property(300, [] {
    Memory memory;
    const Index cols = pick(1, 40);
    const Operand operand = memory.any_layout(3, cols);
    const auto type = static_cast<DataType>(operand.type);
    // Row 0 is all zeros, and row 1 is small enough for fp16 scales to underflow.
    const Formula values = [](Index row, Index col) {
      return noise(1)(row, col) * (row < 2 ? row * 1e-6 : 1);
    };
    memory.fill(operand, 3, cols, values);
    double tolerance = 0x1p-8;  // bf16, below 2
    if (is_integer(type)) {
      const double steps = std::ldexp(1, bits_of(type) - 1) - 1;
      tolerance = operand.scale_type == 0 ? 0.5 : 1.01 / steps + 1e-6;
    }
    RC_ASSERT(memory.holds(operand, 3, cols, values, tolerance));
    RC_ASSERT(memory.holds(operand, 1, cols, values, 0));
  });
}

TEST_CASE("MATMUL equals the sum of products for every layout", "[kernels]") {
  check_property(60, [] {
    Memory memory;
    Matmul matmul{pick_one<Index>({1, 3, 66}), pick(1, 9), pick(1, 40)};
    matmul.accumulate = pick(0, 1);
    matmul.b_transposed = pick(0, 1);
    matmul.band = any_band();  // changes no value
    const bool transposed = matmul.b_transposed != 0;
    const Index b_rows = transposed ? matmul.n : matmul.k;
    const Index b_cols = transposed ? matmul.k : matmul.n;
    matmul.a = memory.any_layout(matmul.m, matmul.k);
    matmul.b = memory.any_layout(b_rows, b_cols);
    matmul.out = memory.fp32(matmul.m, matmul.n, noise(1));
    memory.fill(matmul.a, matmul.m, matmul.k, noise(2));
    memory.fill(matmul.b, b_rows, b_cols, noise(3));
    compute_matmul(matmul, memory.bytes.data());
    RC_ASSERT(memory.holds(matmul.out, matmul.m, matmul.n, [&](Index row, Index col) {
      return matmul.accumulate * noise(1)(row, col) + sum_over(matmul.k, [&](Index i) {
               return memory.at(matmul.a, row, i) *
                      (transposed ? memory.at(matmul.b, col, i) : memory.at(matmul.b, i, col));
             });
    }));
  });
}

TEST_CASE("MATMUL works in place, with weights converted to the unpack type", "[kernels]") {
  Memory memory;
  Matmul matmul{70, 4, 4};
  matmul.out = matmul.a = memory.fp32(70, 4, noise(1));
  matmul.b = memory.fp32(4, 4, [](Index row, Index col) { return row + col == 3 ? 2.4 : 0.3; });
  matmul.unpack_type = code(DataType::kInt8);
  compute_matmul(matmul, memory.bytes.data());
  CHECK(memory.holds(matmul.out, 70, 4,
                     [](Index row, Index col) { return 2 * noise(1)(row, 3 - col); }));
}

TEST_CASE("Element-wise opcodes follow their formulas, in place and with broadcast", "[kernels]") {
  check_property(150, [] {
    Memory memory;
    const Index half = pick(1, 10);
    Vector vector{pick(1, 5), 2 * half * pick(1, 3)};
    vector.width = 2 * half;
    vector.alpha = float_field(0.25);
    vector.a = memory.fp32(vector.rows, vector.cols, noise(1));
    vector.b = memory.fp32(vector.rows, vector.cols, noise(2));
    vector.out = pick(0, 1) != 0 ? vector.a : memory.fp32(vector.rows, vector.cols, noise(3));
    const Index b_step = pick(0, 1);
    vector.b.pitch *= b_step;
    const Formula a = noise(1);
    const Formula b = [&](Index row, Index col) { return noise(2)(row * b_step, col); };
    const Formula silu = [&](Index r, Index c) { return a(r, c) / (1 + std::exp(-a(r, c))); };
    const Formula norm = [&](Index r, Index c) {
      const double squares = sum_over(vector.cols, [&](Index i) { return a(r, i) * a(r, i); });
      return a(r, c) / std::sqrt(squares / vector.cols + 0.25) * b(r, c);
    };
    const Formula rotary = [&](Index r, Index c) {
      const double partner = c % (2 * half) < half ? -a(r, c + half) : a(r, c - half);
      return a(r, c) * b(r, c % half) + partner * b(r, half + c % half);
    };
    const bool gated = pick(0, 1) != 0;
    const std::vector<std::pair<Opcode, Formula>> formulas{
        {Opcode::kConvert, a},
        {Opcode::kAdd, [&](Index r, Index c) { return a(r, c) + b(r, c); }},
        {Opcode::kMul, [&](Index r, Index c) { return a(r, c) * b(r, c); }},
        {Opcode::kSilu, [&](Index r, Index c) { return silu(r, c) * (gated ? b(r, c) : 1); }},
        {Opcode::kRmsNorm, norm},
        {Opcode::kRotary, rotary}};
    const auto [opcode, expected] = pick_one(formulas);
    if (opcode == Opcode::kSilu && !gated) vector.b = {};
    compute_vector(opcode, vector, memory.bytes.data());
    RC_ASSERT(memory.holds(vector.out, vector.rows, vector.cols, expected));
  });
}

TEST_CASE("Softmax steps over tiles give masked attention, and zeros for unseen rows",
          "[kernels]") {
  check_property(100, [] {
    constexpr Index kWidth = 3;
    const Index rows = pick(1, 8);
    const Index tile = pick(1, 12);
    const Index keys = tile * pick(1, 4);
    const Band band = any_band();
    // Large enough to overflow without the running maximum.
    const Formula scores = [](Index row, Index key) { return 200 + 4 * noise(1)(row, key); };
    const Formula values = noise(2);
    Memory memory;
    Vector step{rows, tile};
    step.b = memory.fp32(rows, 2, noise(3));
    step.c = memory.fp32(rows, kWidth, noise(4));
    step.width = kWidth;
    step.alpha = float_field(0.5);
    for (Index first = 0; first < keys; first += tile) {
      step.out = step.a = memory.fp32(rows, tile, [&](Index row, Index col) {
        return sees(band, row, first + col) ? scores(row, first + col) : NAN;
      });
      step.accumulate = first > 0;
      step.band = {band.rows_per_position, band.diagonal - first, band.window};
      compute_vector(Opcode::kSoftmaxStep, step, memory.bytes.data());
      const Operand v =
          memory.fp32(tile, kWidth, [&](Index row, Index col) { return values(first + row, col); });
      compute_matmul({rows, kWidth, tile, step.c, step.out, v, step.accumulate},
                     memory.bytes.data());
    }
    compute_vector(Opcode::kSoftmaxEnd, {rows, kWidth, step.c, step.c, step.b},
                   memory.bytes.data());
    RC_ASSERT(memory.holds(step.c, rows, kWidth, [&](Index row, Index col) {
      const auto weight = [&](Index key) {
        return sees(band, row, key) ? std::exp(0.5 * scores(row, key)) : 0;
      };
      const double total = sum_over(keys, weight);
      if (total == 0) return 0.0;
      return sum_over(keys, [&](Index key) { return weight(key) * values(key, col); }) / total;
    }));
  });
}

TEST_CASE("ARGMAX keeps the first largest value over several tiles", "[kernels]") {
  constexpr Index kFirst = (1 << 24) + 1;  // no float holds it
  const std::vector<std::vector<double>> logits{
      {-3, -1, -1, -2, -1, -5}, {NAN, 1, 0, 2, 7, 7}, {4, 0, NAN, NAN, NAN, NAN}};
  Memory memory;
  Vector vector{3, 3};
  vector.out = {memory.reserve(12), code(DataType::kInt32), 4};
  vector.b = memory.fp32(3, 1, noise(1));
  for (const Index first : {0, 3}) {
    vector.a = memory.fp32(3, 3, [&](Index row, Index col) { return logits[row][first + col]; });
    vector.accumulate = first > 0;
    vector.first_index = kFirst + first;
    compute_vector(Opcode::kArgmax, vector, memory.bytes.data());
  }
  const std::vector<Index> winners{1, 4, 0};
  for (Index row = 0; row < 3; ++row) {
    CHECK(decode_int32(&memory.bytes[vector.out.address + 4 * row]) == kFirst + winners[row]);
    CHECK(memory.at(vector.b, row, 0) == logits[row][winners[row]]);
  }
}

}  // namespace
}  // namespace vp_npu::test

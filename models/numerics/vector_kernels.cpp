#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <vector>

#include "models/arch/fault.hpp"
#include "models/arch/isa/band.hpp"
#include "models/arch/isa/vector_operands.hpp"
#include "models/numerics/dot_product.hpp"
#include "models/numerics/kernels.hpp"
#include "models/numerics/number_formats.hpp"
#include "models/numerics/operand_rows.hpp"

namespace vp_npu {
namespace {

using Row = std::vector<float>;

constexpr float kMinusInfinity = -std::numeric_limits<float>::infinity();

// The places in a row of the softmax state.
constexpr std::size_t kMaximum = 0;
constexpr std::size_t kSum = 1;

// Each of these leaves its result in `a`.

template <class Operation>
void combine(Row& a, const Row& b, Operation operation) {
  std::transform(a.begin(), a.end(), b.begin(), a.begin(), operation);
}

void scale(Row& a, float factor) {
  for (float& value : a) value *= factor;
}

void silu(Row& a, const Row& gate) {
  for (float& value : a) value /= 1 + std::exp(-value);
  if (!gate.empty()) combine(a, gate, std::multiplies<>());
}

void rms_norm(Row& a, const Row& weights, float epsilon) {
  const auto cols = static_cast<std::int64_t>(a.size());
  scale(a, 1 / std::sqrt(dot_product(a.data(), a.data(), cols) / cols + epsilon));
  combine(a, weights, std::multiplies<>());
}

void rotary(Row& a, const Row& angles) {
  const std::size_t half = angles.size() / 2;
  for (std::size_t head = 0; head < a.size(); head += angles.size()) {
    for (std::size_t i = 0; i < half; ++i) {
      const float x = a[head + i];
      const float y = a[head + half + i];
      a[head + i] = x * angles[i] - y * angles[half + i];
      a[head + half + i] = y * angles[i] + x * angles[half + i];
    }
  }
}

void softmax_step(const Vector& vector, std::int64_t row, Row& a, Row& state, Row& partial) {
  if (vector.accumulate == 0) state = {kMinusInfinity, 0};
  const auto [first, end] = visible_columns(vector.band, row, vector.cols);
  scale(a, float_of_field(vector.alpha));
  float maximum = state[kMaximum];
  for (std::int64_t i = first; i < end; ++i) maximum = std::max(maximum, a[i]);
  if (maximum == kMinusInfinity) return std::fill(a.begin(), a.end(), 0);  // nothing seen so far

  std::fill(a.begin(), a.begin() + first, 0);
  std::fill(a.begin() + end, a.end(), 0);
  float sum = 0;
  for (std::int64_t i = first; i < end; ++i) {
    a[i] = std::exp(a[i] - maximum);
    sum += a[i];
  }
  const float correction = std::exp(state[kMaximum] - maximum);
  state = {maximum, state[kSum] * correction + sum};
  scale(partial, correction);
}

void softmax_end(Row& a, const Row& state) {
  if (state[kSum] == 0) return std::fill(a.begin(), a.end(), 0);
  for (float& value : a) value /= state[kSum];
}

void compute_row(Opcode opcode, const Vector& vector, std::int64_t row, Row& a, Row& b, Row& c) {
  switch (opcode) {
    case Opcode::kConvert:
      return;
    case Opcode::kAdd:
      return combine(a, b, std::plus<>());
    case Opcode::kMul:
      return combine(a, b, std::multiplies<>());
    case Opcode::kSilu:
      return silu(a, b);
    case Opcode::kRmsNorm:
      return rms_norm(a, b, float_of_field(vector.alpha));
    case Opcode::kRotary:
      return rotary(a, b);
    case Opcode::kSoftmaxStep:
      return softmax_step(vector, row, a, b, c);
    case Opcode::kSoftmaxEnd:
      return softmax_end(a, b);
    default:
      throw DeviceFault(VP_NPU_FAULT_BAD_COMMAND, "it is not a vector opcode");
  }
}

// Apart from the others, because its output is no float. NaN never wins.
void argmax(const Vector& vector, std::uint8_t* memory) {
  Row a(vector.cols);
  for (std::int64_t row = 0; row < vector.rows; ++row) {
    read_row(memory, vector.a, row, vector.cols, a.data());
    std::replace_if(
        a.begin(), a.end(), [](float value) { return std::isnan(value); }, kMinusInfinity);
    const auto largest = std::max_element(a.begin(), a.end());
    if (vector.accumulate != 0) {
      float best = 0;
      read_row(memory, vector.b, row, 1, &best);
      if (*largest <= best) continue;
    }
    encode_int32(static_cast<std::int32_t>(vector.first_index + (largest - a.begin())),
                 memory + vector.out.address + row * vector.out.pitch);
    write_row(memory, vector.b, row, 1, &*largest);
  }
}

}  // namespace

void compute_vector(Opcode opcode, const Vector& vector, std::uint8_t* memory) {
  if (vector.cols == 0) return;
  if (opcode == Opcode::kArgmax) return argmax(vector, memory);
  const VectorOperands operands = operands_of(opcode, vector);
  Row a;
  Row b;
  Row c;
  const std::array<Row*, 4> rows{&a, &a, &b, &c};  // `out` shares the row of `a`
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (operands[i].read || operands[i].written) rows[i]->resize(operands[i].cols);
  }
  for (std::int64_t row = 0; row < vector.rows; ++row) {
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const VectorOperand& use = operands[i];
      if (use.read) read_row(memory, *use.operand, row, use.cols, rows[i]->data());
    }
    compute_row(opcode, vector, row, a, b, c);
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const VectorOperand& use = operands[i];
      if (use.written) write_row(memory, *use.operand, row, use.cols, rows[i]->data());
    }
  }
}

}  // namespace vp_npu

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <vector>

#include "models/arch/fault.hpp"
#include "models/arch/isa/band.hpp"
#include "models/arch/isa/vector_operands.hpp"
#include "models/numerics/dot_product.hpp"
#include "models/numerics/kernels.hpp"
#include "models/numerics/operand_rows.hpp"
#include "models/numerics/selection_kernels.hpp"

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

template <class Function>
void activate(Row& a, const Row& gate, Function function) {
  for (float& value : a) value = function(value);
  if (!gate.empty()) combine(a, gate, std::multiplies<>());
}

void soft_cap(Row& a, float cap) {
  if (cap == 0) return;
  for (float& value : a) value = cap * std::tanh(value / cap);
}

void rms_norm(Row& a, const Row& weights, float epsilon) {
  const auto width = static_cast<std::int64_t>(weights.size());
  for (float* part = a.data(); part != a.data() + a.size(); part += width) {
    const float factor = 1 / std::sqrt(dot_product(part, part, width) / width + epsilon);
    for (std::int64_t i = 0; i < width; ++i) part[i] = part[i] * factor * weights[i];
  }
}

void layer_norm(Row& a, const Row& weights, const Row& biases, float epsilon) {
  const float mean = std::accumulate(a.begin(), a.end(), 0.0) / a.size();
  for (float& value : a) value -= mean;
  rms_norm(a, weights, epsilon);
  if (!biases.empty()) combine(a, biases, std::plus<>());
}

void rotary(Row& a, const Row& angles, std::size_t width) {
  const std::size_t half = angles.size() / 2;
  for (std::size_t head = 0; head < a.size(); head += width) {
    for (std::size_t i = 0; i < half; ++i) {
      const float x = a[head + i];
      const float y = a[head + half + i];
      a[head + i] = x * angles[i] - y * angles[half + i];
      a[head + half + i] = y * angles[i] + x * angles[half + i];
    }
  }
}

float log_sum_exp(const Row& a, float alpha, float earlier) {
  float maximum = earlier;
  for (const float value : a) maximum = std::max(maximum, alpha * value);
  if (std::isinf(maximum)) return maximum;
  double sum = std::exp(earlier - maximum);
  for (const float value : a) sum += std::exp(alpha * value - maximum);
  return maximum + std::log(sum);
}

void nucleus(Row& a, const Row& total, float alpha, float limit) {
  if (limit >= 1) return;
  const float log_total = total.empty() ? log_sum_exp(a, alpha, kMinusInfinity) : total[0];
  double mass = 0;
  auto next = a.begin();
  do {
    mass += std::exp(alpha * *next++ - log_total);
  } while (next != a.end() && mass < limit);
  std::fill(next, a.end(), kMinusInfinity);
}

void softmax_step(const Vector& vector, std::int64_t row, Row& a, Row& state, Row& partial) {
  if (vector.accumulate == 0) state = {kMinusInfinity, 0};
  const auto [first, end] = visible_columns(vector.band, row, vector.cols);
  scale(a, float_of_field(vector.alpha));
  soft_cap(a, float_of_field(vector.beta));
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
  const float alpha = float_of_field(vector.alpha);
  switch (opcode) {
    case Opcode::kConvert:
      return scale(a, alpha == 0 ? 1 : alpha);
    case Opcode::kAdd:
      return combine(a, b, std::plus<>());
    case Opcode::kMul:
      return combine(a, b, std::multiplies<>());
    case Opcode::kSilu:
      return activate(a, b, [](float x) { return x / (1 + std::exp(-x)); });
    case Opcode::kGelu:
      return activate(a, b, [](float x) { return x * std::erfc(-x * 0.70710678F) / 2; });
    case Opcode::kGeluTanh:
      return activate(a, b, [](float x) {
        return x * (1 + std::tanh(0.79788456F * (x + 0.044715F * x * x * x))) / 2;
      });
    case Opcode::kSoftCap:
      return soft_cap(a, float_of_field(vector.beta));
    case Opcode::kLayerNorm:
      return layer_norm(a, b, c, alpha);
    case Opcode::kNucleus:
      return nucleus(a, b, alpha, float_of_field(vector.beta));
    case Opcode::kRmsNorm:
      return rms_norm(a, b, alpha);
    case Opcode::kRotary:
      return rotary(a, b, vector.width);
    case Opcode::kSoftmaxStep:
      return softmax_step(vector, row, a, b, c);
    case Opcode::kSoftmaxEnd:
      return softmax_end(a, b);
    default:
      throw DeviceFault(VP_NPU_FAULT_BAD_COMMAND, "it is not a vector opcode");
  }
}

// Apart from the others, because its output is narrower than `a`.
void log_sum_exp_rows(const Vector& vector, std::uint8_t* memory) {
  Row a(vector.cols);
  for (std::int64_t row = 0; row < vector.rows; ++row) {
    read_row(memory, vector.a, row, vector.cols, a.data());
    float total = kMinusInfinity;
    if (vector.accumulate != 0) read_row(memory, vector.out, row, 1, &total);
    total = log_sum_exp(a, float_of_field(vector.alpha), total);
    write_row(memory, vector.out, row, 1, &total);
  }
}

}  // namespace

void compute_vector(Opcode opcode, const Vector& vector, std::uint8_t* memory) {
  if (vector.cols == 0) return;
  if (opcode == Opcode::kArgmax) return compute_argmax(vector, memory);
  if (opcode == Opcode::kSample) return compute_sample(vector, memory);
  if (opcode == Opcode::kTopK) return compute_top_k(vector, memory);
  if (opcode == Opcode::kLogSumExp) return log_sum_exp_rows(vector, memory);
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

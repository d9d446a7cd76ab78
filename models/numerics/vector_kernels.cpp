#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "models/arch/fault.hpp"
#include "models/arch/isa/band.hpp"
#include "models/arch/isa/vector_operands.hpp"
#include "models/numerics/kernels.hpp"
#include "models/numerics/operand_rows.hpp"
#include "models/numerics/scratch.hpp"
#include "models/numerics/selection_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/numerics/vector_kernels.cpp"
#include "models/numerics/simd/rows.hpp"

HWY_BEFORE_NAMESPACE();
namespace vp_npu::HWY_NAMESPACE {
namespace {

constexpr float kMinusInfinity = -std::numeric_limits<float>::infinity();

HWY_INLINE Floats capped(Floats x, float cap) {
  return splat(cap) * tanh_of(x / splat(cap));
}

// Each of these leaves its result in `a`.

template <class Function>
void activate(Row a, Row gate, Function function) {
  transform(a, function);
  multiply(a, gate);
}

void soft_cap(Row a, float cap) {
  if (cap != 0) transform(a, [cap](Floats x) HWY_ATTR { return capped(x, cap); });
}

void mask(Row a, Row attended) {
  const auto select = [](Floats x, Floats keep) HWY_ATTR {
    return hn::IfThenElse(keep == splat(0), splat(kMinusInfinity), x);
  };
  map_lanes(a.size, a.values, select, a.values, attended.values);
}

void power(Row real, Row imaginary) {
  const auto squares = [](Floats x, Floats y) HWY_ATTR { return hn::MulAdd(x, x, y * y); };
  map_lanes(real.size, real.values, squares, real.values, imaginary.values);
}

void clamp_below(Row a, float least) {
  transform(
      a, [least](Floats x) HWY_ATTR { return hn::IfThenElse(x < splat(least), splat(least), x); });
}

void logarithm(Row a, float factor, float least) {
  clamp_below(a, least);
  for (std::int64_t col = 0; col < a.size; ++col) a.values[col] = factor * std::log(a.values[col]);
}

// A masked score stays -inf, whatever the factor and the cap.
void scale_scores(Row a, float alpha, float cap) {
  transform(a, [alpha, cap](Floats x) HWY_ATTR {
    const Floats scaled = x * splat(alpha);
    return hn::IfThenElse(x == splat(kMinusInfinity), x, cap == 0 ? scaled : capped(scaled, cap));
  });
}

// Each part of `a` that is as wide as the weights has its own norm.
void rms_norm(Row a, Row weights, float epsilon) {
  for (std::int64_t first = 0; first < a.size; first += weights.size) {
    const Row part = a.part(first, first + weights.size);
    scale(part, 1 / std::sqrt(sum_of_squares(part) / part.size + epsilon));
    multiply(part, weights);
  }
}

void layer_norm(Row a, Row weights, Row biases, float epsilon) {
  const float mean = sum_of(a) / a.size;
  transform(a, [mean](Floats x) HWY_ATTR { return x - splat(mean); });
  rms_norm(a, weights, epsilon);
  add(a, biases);
}

void rotary(Row a, Row angles, std::int64_t width) {
  const std::int64_t half = angles.size / 2;
  for (float* head = a.values; head != a.values + a.size; head += width) {
    for (std::int64_t i = 0; i < half; i += kLanes) {
      const std::int64_t count = std::min(kLanes, half - i);
      const Floats x = load_first(head + i, count);
      const Floats y = load_first(head + half + i, count);
      const Floats cosine = load_first(angles.values + i, count);
      const Floats sine = load_first(angles.values + half + i, count);
      store_first(x * cosine - y * sine, head + i, count);
      store_first(y * cosine + x * sine, head + half + i, count);
    }
  }
}

void softmax_step(const Vector& vector, std::int64_t row, Row a, Row state, Row partial) {
  float& maximum = state.values[0];
  float& sum = state.values[1];
  if (vector.accumulate == 0) {
    maximum = kMinusInfinity;
    sum = 0;
  }
  const auto [first, end] = visible_columns(vector.band, row, a.size);
  const Row seen = a.part(first, end);
  scale_scores(seen, float_of_field(vector.alpha), float_of_field(vector.beta));
  const float earlier = std::exchange(maximum, largest_of(seen.values, seen.size, maximum));
  if (maximum == kMinusInfinity) return fill(a, 0);  // nothing seen so far

  fill(a.part(0, first), 0);
  fill(a.part(end, a.size), 0);
  exponentiate(seen, maximum);
  const float correction = std::exp(earlier - maximum);
  sum = sum * correction + sum_of(seen);
  scale(partial, correction);
}

void softmax_end(Row a, Row state) {
  const float sum = state.values[1];
  if (sum == 0) return fill(a, 0);
  transform(a, [sum](Floats x) HWY_ATTR { return x / splat(sum); });
}

// Overwrites `a`.
float log_sum_exp(Row a, float alpha, float earlier) {
  scale(a, alpha);
  const float maximum = largest_of(a.values, a.size, earlier);
  if (std::isinf(maximum)) return maximum;
  exponentiate(a, maximum);
  return maximum + std::log(std::exp(earlier - maximum) + sum_of(a));
}

void nucleus(Row a, Row given_total, float alpha, float limit, Scratch& scratch) {
  if (limit >= 1) return;
  float log_total = 0;
  if (given_total.size != 0) {
    log_total = given_total.values[0];
  } else {
    const Row copy{scratch.floats(a.size), a.size};
    std::copy_n(a.values, a.size, copy.values);
    log_total = log_sum_exp(copy, alpha, kMinusInfinity);
  }
  double mass = 0;
  std::int64_t kept = 0;
  do {
    mass += std::exp(alpha * a.values[kept++] - log_total);
  } while (kept < a.size && mass < limit);
  fill(a.part(kept, a.size), kMinusInfinity);
}

// An operand that the opcode does not use has an empty row.
void compute_row(Opcode opcode, const Vector& vector, std::int64_t row,
                 const std::array<Row, 4>& rows, Scratch& spare_row) {
  const auto [out, a, b, c] = rows;
  const float alpha = float_of_field(vector.alpha);
  const float beta = float_of_field(vector.beta);
  switch (opcode) {
    case Opcode::kConvert:
      if (alpha != 0) scale(a, alpha);
      if (beta != 0) transform(a, [beta](Floats x) HWY_ATTR { return x + splat(beta); });
      return;
    case Opcode::kMask:
      return mask(a, b);
    case Opcode::kPower:
      return power(a, b);
    case Opcode::kLog:
      return logarithm(a, alpha, beta);
    case Opcode::kClamp:
      return clamp_below(a, *b.values + beta);
    case Opcode::kAdd:
      return add(a, b);
    case Opcode::kMul:
      return multiply(a, b);
    case Opcode::kSilu:
      return activate(a, b, [](Floats x) HWY_ATTR { return times_sigmoid(x, x); });
    case Opcode::kGelu:
      return activate(a, b, [](Floats x) HWY_ATTR { return gelu_of(x); });
    case Opcode::kGeluTanh:
      return activate(a, b, [](Floats x) HWY_ATTR { return gelu_tanh_of(x); });
    case Opcode::kSoftCap:
      return soft_cap(a, beta);
    case Opcode::kRmsNorm:
      return rms_norm(a, b, alpha);
    case Opcode::kLayerNorm:
      return layer_norm(a, b, c, alpha);
    case Opcode::kRotary:
      return rotary(a, b, vector.width);
    case Opcode::kSoftmaxStep:
      return softmax_step(vector, row, a, b, c);
    case Opcode::kSoftmaxEnd:
      return softmax_end(a, b);
    case Opcode::kLogSumExp:
      *out.values = log_sum_exp(a, alpha, vector.accumulate != 0 ? *out.values : kMinusInfinity);
      return;
    case Opcode::kNucleus:
      return nucleus(a, b, alpha, beta, spare_row);
    default:
      throw DeviceFault(VP_NPU_FAULT_BAD_COMMAND, "it is not a vector opcode");
  }
}

void compute_rows(Opcode opcode, const Vector& vector, std::uint8_t* memory,
                  KernelScratch& scratch) {
  const VectorOperands operands = operands_of(opcode, vector);
  std::array<Row, 4> rows{};
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const VectorOperand& use = operands[i];
    if (use.read || use.written) rows[i] = {scratch.operands[i].floats(use.cols), use.cols};
  }
  if (opcode != Opcode::kLogSumExp) rows[0] = rows[1];  // `out` shares the row of `a`
  for (std::int64_t row = 0; row < vector.rows; ++row) {
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const VectorOperand& use = operands[i];
      if (use.read) read_row(memory, *use.operand, row, use.cols, rows[i].values);
    }
    compute_row(opcode, vector, row, rows, scratch.spare_row);
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const VectorOperand& use = operands[i];
      if (use.written) write_row(memory, *use.operand, row, use.cols, rows[i].values);
    }
  }
}

}  // namespace
}  // namespace vp_npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vp_npu {

HWY_EXPORT(compute_rows);

void compute_vector(Opcode opcode, const Vector& vector, std::uint8_t* memory,
                    KernelScratch& scratch) {
  if (vector.cols == 0) return;
  if (opcode == Opcode::kArgmax) return compute_argmax(vector, memory, scratch);
  if (opcode == Opcode::kSample) return compute_sample(vector, memory, scratch);
  if (opcode == Opcode::kTopK) return compute_top_k(vector, memory, scratch);
  HWY_DYNAMIC_DISPATCH(compute_rows)(opcode, vector, memory, scratch);
}

}  // namespace vp_npu
#endif

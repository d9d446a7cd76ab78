#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "tests/unit/numerics/kernel_memory.hpp"

namespace vp_npu::test {
namespace {

double gelu(double x) {
  return x * std::erfc(-x / std::sqrt(2.0)) / 2;
}

double gelu_tanh(double x) {
  return x * (1 + std::tanh(std::sqrt(2 / std::acos(-1.0)) * (x + 0.044715 * x * x * x))) / 2;
}

double silu(double x) {
  return x / (1 + std::exp(-x));
}

TEST_CASE("Element-wise opcodes follow their formulas, in place and with broadcast", "[kernels]") {
  check_on_every_target(300, [] {
    Memory memory;
    const Index half = pick(1, 20);
    const Index width = 2 * half + pick(0, 1) * pick(1, 5);
    const Index cols = width * pick(1, 3);
    Vector vector{pick(1, 3), cols};
    vector.width = width;
    vector.tail = width - 2 * half;
    vector.alpha = float_field(0.25);
    vector.beta = float_field(1.5);
    vector.a = memory.fp32(vector.rows, cols, noise(1));
    vector.b = memory.fp32(vector.rows, cols, noise(2));
    vector.c = memory.fp32(vector.rows, cols, noise(4));
    vector.out = pick(0, 1) != 0 ? vector.a : memory.fp32(vector.rows, cols, noise(3));
    const Index b_step = pick(0, 1);
    vector.b.pitch *= b_step;
    const bool plain = pick(0, 1) != 0;  // without what the opcode can do without
    const Formula a = noise(1);
    const Formula b = [&](Index row, Index col) { return noise(2)(row * b_step, col); };
    const auto gated = [&](double (*function)(double)) -> Formula {
      return [&, function](Index r, Index c) { return function(a(r, c)) * (plain ? 1 : b(r, c)); };
    };
    const Formula rms_norm = [&](Index r, Index c) {
      const Index part = plain ? cols : width;
      const double squares =
          sum_over(part, [&](Index i) { return std::pow(a(r, c - c % part + i), 2); });
      return a(r, c) / std::sqrt(squares / part + 0.25) * b(r, c % part);
    };
    const Formula layer_norm = [&](Index r, Index c) {
      const double mean = sum_over(cols, [&](Index i) { return a(r, i); }) / cols;
      const double squares = sum_over(cols, [&](Index i) { return std::pow(a(r, i) - mean, 2); });
      return (a(r, c) - mean) / std::sqrt(squares / cols + 0.25) * b(r, c) +
             (plain ? 0 : noise(4)(r, c));
    };
    const Formula rotary = [&](Index r, Index c) {
      const Index i = c % width;
      if (i >= 2 * half) return a(r, c);
      const double partner = i < half ? -a(r, c + half) : a(r, c - half);
      return a(r, c) * b(r, i % half) + partner * b(r, half + i % half);
    };
    const std::vector<std::pair<Opcode, Formula>> formulas{
        {Opcode::kConvert,
         [&](Index r, Index c) { return plain ? a(r, c) : a(r, c) * 0.25 + 1.5; }},
        {Opcode::kAdd, [&](Index r, Index c) { return a(r, c) + b(r, c); }},
        {Opcode::kMul, [&](Index r, Index c) { return a(r, c) * b(r, c); }},
        {Opcode::kSilu, gated(silu)},
        {Opcode::kGelu, gated(gelu)},
        {Opcode::kGeluTanh, gated(gelu_tanh)},
        {Opcode::kSoftCap,
         [&](Index r, Index c) { return plain ? a(r, c) : 1.5 * std::tanh(a(r, c) / 1.5); }},
        {Opcode::kRmsNorm, rms_norm},
        {Opcode::kLayerNorm, layer_norm},
        {Opcode::kRotary, rotary}};
    const auto [opcode, expected] = pick_one(formulas);
    if (plain) {
      vector.c = {};
      vector.beta = 0;
      if (opcode == Opcode::kConvert) vector.alpha = 0;
      if (opcode == Opcode::kRmsNorm) vector.width = 0;
      if (opcode == Opcode::kSilu || opcode == Opcode::kGelu || opcode == Opcode::kGeluTanh)
        vector.b = {};
    }
    compute_vector(opcode, vector, memory.bytes.data());
    RC_ASSERT(memory.holds(vector.out, vector.rows, cols, expected, 1e-5));
  });
}

TEST_CASE("Activations are accurate over the range of fp32, and keep NaN", "[kernels]") {
  std::vector<double> inputs{NAN};
  for (int step = -1280; step <= 1280; ++step) inputs.push_back(step / 64.0);
  for (int power = -120; power <= 126; ++power)
    inputs.insert(inputs.end(), {std::ldexp(1.5, power), std::ldexp(-1.5, power)});
  const auto cols = static_cast<Index>(inputs.size());
  const std::vector<std::pair<Opcode, double (*)(double)>> functions{
      {Opcode::kSilu, silu},
      {Opcode::kGelu, gelu},
      {Opcode::kGeluTanh, gelu_tanh},
      {Opcode::kSoftCap, [](double x) { return 30 * std::tanh(x / 30); }}};
  on_every_target([&] {
    for (const auto& [opcode, function] : functions) {
      Memory memory;
      Vector vector{1, cols};
      vector.out = vector.a = memory.fp32(1, cols, [&](Index, Index col) { return inputs[col]; });
      vector.beta = float_field(30);
      compute_vector(opcode, vector, memory.bytes.data());
      INFO(info_of(opcode).name);
      CHECK(std::isnan(memory.at(vector.out, 0, 0)));
      Index misses = 0;
      for (Index col = 1; col < cols; ++col) {
        const double error = std::abs(memory.at(vector.out, 0, col) - function(inputs[col]));
        misses += error <= 5e-7 * std::abs(inputs[col]) ? 0 : 1;
      }
      CHECK(misses == 0);
    }
  });
}

TEST_CASE("Softmax steps over tiles give masked attention, and zeros for unseen rows",
          "[kernels]") {
  check_on_every_target(50, [] {
    constexpr Index kWidth = 3;
    const Index rows = pick(1, 8);
    const Index tile = pick(1, 35);
    const Index keys = tile * pick(1, 4);
    const Band band = any_band();
    // Large enough to overflow without the running maximum, or to lie near the lower cap.
    const auto level = pick_one<double>({200, -600});
    const Formula scores = [&](Index row, Index key) { return level + 4 * noise(1)(row, key); };
    const Formula values = noise(2);
    Memory memory;
    Vector step{rows, tile};
    step.b = memory.fp32(rows, 2, noise(3));
    step.c = memory.fp32(rows, kWidth, noise(4));
    step.width = kWidth;
    step.alpha = float_field(0.5);
    const double cap = pick(0, 1) * 150;
    step.beta = float_field(cap);
    const bool by_mask = pick(0, 1) != 0;  // rather than by the step's own band
    for (Index first = 0; first < keys; first += tile) {
      step.out = step.a = memory.fp32(rows, tile, [&](Index row, Index col) {
        return sees(band, row, first + col) ? scores(row, first + col) : NAN;
      });
      step.accumulate = first > 0;
      step.band = {band.rows_per_position, band.diagonal - first, band.window};
      if (by_mask) {
        const Operand mask{memory.reserve(rows * tile * 2), code(DataType::kUint16), tile * 2};
        memory.fill(mask, rows, tile,
                    [&](Index row, Index col) { return sees(step.band, row, col) ? 65535 : 0; });
        compute_vector(Opcode::kMask, {rows, tile, step.a, step.a, mask}, memory.bytes.data());
        step.band = {};
      }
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
        const double score = 0.5 * scores(row, key);
        return sees(band, row, key) ? std::exp(cap == 0 ? score : cap * std::tanh(score / cap)) : 0;
      };
      const double total = sum_over(keys, weight);
      if (total == 0) return 0.0;
      return sum_over(keys, [&](Index key) { return weight(key) * values(key, col); }) / total;
    }));
  });
}

TEST_CASE("LOG_SUM_EXP continues over tiles, also after ones of only -inf", "[kernels]") {
  check_on_every_target(50, [] {
    const Index tile = pick(1, 40);
    const Index cols = tile * pick(1, 3);
    const Index masked = pick(0, cols);
    const Formula a = [&](Index row, Index col) {
      return row == 0 && col < masked ? -INFINITY : 400 + noise(1)(row, col);
    };
    Memory memory;
    Vector vector{2, tile, memory.fp32(2, 1, noise(2))};
    vector.alpha = float_field(0.5);
    for (Index first = 0; first < cols; first += tile) {
      vector.a = memory.fp32(2, tile, [&](Index row, Index col) { return a(row, first + col); });
      vector.accumulate = first;
      compute_vector(Opcode::kLogSumExp, vector, memory.bytes.data());
    }
    RC_ASSERT(memory.holds(vector.out, 2, 1, [&](Index row, Index) {
      return std::log(sum_over(cols, [&](Index col) { return std::exp(0.5 * a(row, col)); }));
    }));
  });
}

TEST_CASE("NUCLEUS keeps the columns that start below the limit", "[kernels]") {
  // With alpha = 2, column i has a probability of 2^-(i + 1).
  const Formula a = [](Index, Index col) { return 3 - col * std::log(2) / 2; };
  const auto keeps = [&](float limit, double log_total, Index kept) {
    Memory memory;
    Vector vector{1, 37};
    vector.out = vector.a = memory.fp32(1, 37, a);
    if (log_total != 0) vector.b = memory.fp32(1, 1, [&](Index, Index) { return log_total; });
    vector.alpha = float_field(2);
    vector.beta = float_field(limit);
    compute_vector(Opcode::kNucleus, vector, memory.bytes.data());
    return memory.holds(vector.out, 1, 37,
                        [&](Index row, Index col) { return col < kept ? a(row, col) : -INFINITY; });
  };
  on_every_target([&] {
    CHECK(keeps(0, 0, 1));
    CHECK(keeps(0.49, 0, 1));
    CHECK(keeps(0.51, 0, 2));
    CHECK(keeps(0.9, 0, 4));
    CHECK(keeps(1, 0, 37));
    // The row holds only half of the mass.
    CHECK(keeps(0.4, 6 + std::log(4), 3));
    CHECK(keeps(0.6, 6 + std::log(4), 37));
  });
}

}  // namespace
}  // namespace vp_npu::test

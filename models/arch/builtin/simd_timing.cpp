#include "models/arch/builtin/simd_timing.hpp"

#include <algorithm>
#include <cmath>

#include "models/arch/data_type.hpp"

namespace vp_npu {
namespace {

constexpr int kLaneBits = 16;

// What an opcode does to each element, and how often it reduces a row across the lanes.
struct Recipe {
  int simple_steps = 1;
  int function_steps = 0;
  int reductions = 0;
};

// A bitonic network sorts runs of `width` columns, then merges them in pairs and keeps the larger
// half. The rounds of merging shrink by half, so together they cost one merge of the whole row.
Recipe top_k_recipe(std::int64_t width) {
  constexpr int kStageSteps = 2;  // compare, move the value and its index
  const int levels = ceil_log2(width);
  const int merge_stages = levels + 1;
  return {kStageSteps * (levels * (levels + 1) / 2 + merge_stages), 0, merge_stages};
}

Recipe recipe_of(Opcode opcode, const Vector& vector) {
  const int b = vector.b.type != 0 ? 1 : 0;
  switch (opcode) {
    case Opcode::kSilu:  // exp, add, reciprocal, multiply, and the gate
      return {2 + b, 2};
    case Opcode::kGelu:  // as SILU, after a polynomial
      return {7 + b, 2};
    case Opcode::kGeluTanh:  // as SILU, after a cubic
      return {5 + b, 2};
    case Opcode::kSoftCap:  // scale, exp, add, reciprocal, scale and add
      return {3, 2};
    case Opcode::kRmsNorm:  // square and add, normalise, weight
      return {3, 0, 1};
    case Opcode::kLayerNorm:  // sum, centre, square and add, normalise, weight and bias
      return {5, 0, 2};
    case Opcode::kRotary:  // multiply, multiply and add
    case Opcode::kPower:
      return {2};
    case Opcode::kLog:  // maximum, logarithm, scale
      return {2, 1};
    case Opcode::kSoftmaxStep:  // maximum, scale and subtract, exp, sum; first a SOFT_CAP
      return float_of_field(vector.beta) != 0 ? Recipe{6, 3, 2} : Recipe{3, 1, 2};
    case Opcode::kLogSumExp:
      return {3, 1, 2};
    case Opcode::kNucleus:  // scale and subtract, exp, running sum, select; first a LOG_SUM_EXP
      return b != 0 ? Recipe{4, 1, 1} : Recipe{7, 2, 3};
    case Opcode::kArgmax:  // compare, keep the index
      return {2, 0, 1};
    case Opcode::kSample:  // six steps of hashing, two logarithms, scale and add, ARGMAX
      return {9, 2, 1};
    case Opcode::kTopK:
      return top_k_recipe(vector.width);
    default:
      return {};
  }
}

// Reading multiplies by the scale; writing takes a pass to find it (two, for both ends of the
// range with zero points), then divides.
int scaling_steps(const VectorOperand& use) {
  if (use.operand->scale_type == 0) return 0;
  const int writing = use.operand->zero_points != 0 ? 3 : 2;
  return (use.read ? 1 : 0) + (use.written ? writing : 0);
}

}  // namespace

std::int64_t vector_operations(Opcode opcode, const Vector& vector) {
  const Recipe recipe = recipe_of(opcode, vector);
  return vector.rows * vector.cols * (recipe.simple_steps + 2 * recipe.function_steps);
}

SimdTiming::SimdTiming(const Parameters& parameters)
    : lanes_(parameters.integer("lanes")),
      startup_cycles_(parameters.integer("startup_cycles")),
      function_steps_(parameters.integer("function_steps")),
      wide_step_cycles_(parameters.integer("wide_step_cycles")),
      tree_depth_(ceil_log2(lanes_)),
      stretch_(1 / parameters.real("sustained_share")) {}

Cycles SimdTiming::operator()(Opcode opcode, const Vector& vector) const {
  if (vector.rows == 0 || vector.cols == 0) return 0;
  const auto [out, a, b, c] = operands_of(opcode, vector);
  const Recipe recipe = recipe_of(opcode, vector);
  std::int64_t steps = recipe.simple_steps + recipe.function_steps * function_steps_;
  Cycles step_cycles = 1;
  // Operands of other widths are per-row state or tables.
  for (const VectorOperand* use : {&out, &a, &b, &c}) {
    if (use->cols != vector.cols || !(use->read || use->written)) continue;
    if (use == &c && c.written) continue;  // it has a pass of its own, below
    steps += scaling_steps(*use);
    step_cycles = std::max(step_cycles, step_cycles_of(*use));
  }
  Cycles row_cycles = ceil_div(vector.cols, lanes_) * steps * step_cycles;
  if (c.written)
    row_cycles += ceil_div(c.cols, lanes_) * (1 + scaling_steps(c)) * step_cycles_of(c);
  if (opcode == Opcode::kTopK && vector.accumulate != 0)
    row_cycles += ceil_div(vector.width, lanes_) * 2 * recipe.reductions * step_cycles;
  // The next row's steps hide a row's reductions, so only the last row waits for them.
  const int reductions = recipe.reductions + (vector.out.scale_type != 0 ? 1 : 0);
  const Cycles ideal = startup_cycles_ + vector.rows * row_cycles + reductions * tree_depth_;
  return stretch_ == 1 ? ideal : std::llround(stretch_ * ideal);
}

Cycles SimdTiming::step_cycles_of(const VectorOperand& use) const {
  return bits_of(static_cast<DataType>(use.operand->type)) > kLaneBits ? wide_step_cycles_ : 1;
}

}  // namespace vp_npu

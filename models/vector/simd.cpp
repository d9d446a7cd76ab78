// A pipelined SIMD unit. It goes along each row `lanes` elements at a time, in a few steps for
// each.
#include <algorithm>

#include "models/arch/isa/vector_operands.hpp"
#include "models/vector/vector_models.hpp"
#include "models/vector/vector_unit.hpp"

namespace vp_npu {
namespace {

constexpr int kLaneBits = 16;

// What an opcode does to each element, and how often it reduces a row across the lanes.
struct Recipe {
  int simple_steps = 1;
  int function_steps = 0;
  int reductions = 0;
};

Recipe recipe_of(Opcode opcode, const Vector& vector) {
  switch (opcode) {
    case Opcode::kSilu:  // exp, add, reciprocal, multiply, and the gate
      return {vector.b.type != 0 ? 3 : 2, 2};
    case Opcode::kRmsNorm:  // square and add, normalise, weight
      return {3, 0, 1};
    case Opcode::kRotary:  // multiply, multiply and add
      return {2};
    case Opcode::kSoftmaxStep:  // maximum, scale and subtract, exp, sum
      return {3, 1, 2};
    case Opcode::kArgmax:  // compare, keep the index
      return {2, 0, 1};
    default:
      return {};
  }
}

class SimdTiming {
 public:
  explicit SimdTiming(const Parameters& parameters)
      : lanes_(parameters.integer("lanes")),
        startup_cycles_(parameters.integer("startup_cycles")),
        function_steps_(parameters.integer("function_steps")),
        wide_step_cycles_(parameters.integer("wide_step_cycles")) {
    while (std::int64_t{1} << tree_depth_ < lanes_) ++tree_depth_;
  }

  Cycles operator()(Opcode opcode, const Vector& vector) const {
    if (vector.rows == 0 || vector.cols == 0) return 0;
    const auto [out, a, b, c] = operands_of(opcode, vector);
    const Recipe recipe = recipe_of(opcode, vector);
    std::int64_t steps = recipe.simple_steps + recipe.function_steps * function_steps_;
    Cycles step_cycles = 1;
    // Operands of other widths are per-row state or tables.
    for (const VectorOperand* use : {&out, &a, &b}) {
      if (use->cols != vector.cols || !(use->read || use->written)) continue;
      steps += scaling_steps(*use);
      step_cycles = std::max(step_cycles, step_cycles_of(*use));
    }
    Cycles row_cycles = ceil_div(vector.cols, lanes_) * steps * step_cycles;
    if (c.written)
      row_cycles += ceil_div(c.cols, lanes_) * (1 + scaling_steps(c)) * step_cycles_of(c);
    // The next row's steps hide a row's reductions, so only the last row waits for them.
    return startup_cycles_ + vector.rows * row_cycles + recipe.reductions * tree_depth_;
  }

 private:
  // Reading multiplies by the scale; writing finds it, then divides.
  static int scaling_steps(const VectorOperand& use) {
    return use.operand->scale_type == 0 ? 0 : (use.read ? 1 : 0) + (use.written ? 2 : 0);
  }

  Cycles step_cycles_of(const VectorOperand& use) const {
    return bits_of(static_cast<DataType>(use.operand->type)) > kLaneBits ? wide_step_cycles_ : 1;
  }

  std::int64_t lanes_;
  Cycles startup_cycles_;
  std::int64_t function_steps_;
  Cycles wide_step_cycles_;
  Cycles tree_depth_ = 0;
};

class SimdVectorUnit : public VectorUnit {
 public:
  SimdVectorUnit(const sc_core::sc_module_name& name, const ComponentContext& context)
      : VectorUnit(name, context), timing_(context.parameters) {}

 private:
  Cycles cycles(Opcode opcode, const Vector& vector) const override {
    return timing_(opcode, vector);
  }

  SimdTiming timing_;
};

}  // namespace

Implementation simd_vector() {
  return implement<SimdVectorUnit>(
      "simd", "a pipelined SIMD unit with 16-bit lanes",
      {Parameter::integer("lanes", 128, 1, 65536, "elements per step"),
       Parameter::integer("startup_cycles", 8, 0, 1e6, "per command, to fill the pipeline"),
       Parameter::integer("function_steps", 2, 1, 256, "for an exponential or a reciprocal"),
       Parameter::integer("wide_step_cycles", 2, 1, 64,
                          "per step on 32-bit operands; narrower ones take one")},
      [](const Parameters& parameters, CostModel& costs) {
        costs.vector_cycles = SimdTiming(parameters);
      });
}

}  // namespace vp_npu

// A plug-in whose MAC array is systolic_array.v. The Verilog multiplies and sums each fold, and its
// clock edges are the command's cycles. Scales and the sum over folds are applied here, in fp32.
#include <algorithm>
#include <vp_npu/plugin.hpp>

#include "array_driver.hpp"

namespace {

using vp_npu::ceil_div;
using vp_npu::Cycles;
using vp_npu::DataType;
using vp_npu::Matmul;
using vp_npu::Operand;

constexpr std::int64_t kSide = ArrayDriver::kSide;

// An operand's stored integers and their scales, by row and by place along k. In timing runs, and
// beyond the edges, all are 0.
class Factors {
 public:
  Factors(const std::uint8_t* memory, const Operand& operand, std::int64_t rows, std::int64_t k,
          bool k_along_rows)
      : memory_(memory), operand_(operand), rows_(rows), k_(k), k_along_rows_(k_along_rows) {}

  std::int8_t stored(std::int64_t row, std::int64_t at) const {
    if (memory_ == nullptr || row >= rows_ || at >= k_) return 0;
    if (!k_along_rows_) std::swap(row, at);
    return memory_[operand_.address + block_offset(at) + row * operand_.pitch + within_block(at)];
  }

  float scale(std::int64_t row, std::int64_t at) const {
    const auto type = static_cast<DataType>(operand_.scale_type);
    if (type == DataType::kNone) return 1;
    std::int64_t address = operand_.scales + row * operand_.scale_pitch;
    if (operand_.group != 0)
      address += block_offset(at) + vp_npu::bytes_of(type, within_block(at) / operand_.group);
    float value = 0;
    vp_npu::decode_elements(type, memory_ + address, 1, &value);
    return value;
  }

 private:
  std::int64_t within_block(std::int64_t col) const {
    return operand_.block_cols == 0 ? col : col % operand_.block_cols;
  }
  std::int64_t block_offset(std::int64_t col) const {
    return operand_.block_cols == 0 ? 0 : col / operand_.block_cols * operand_.block_pitch;
  }

  const std::uint8_t* memory_;
  const Operand& operand_;
  std::int64_t rows_;
  std::int64_t k_;
  bool k_along_rows_;
};

// The array sums integers, so all of a fold's terms must share their scale.
bool suits_array(const Operand& operand, std::int64_t k, bool k_along_rows) {
  if (static_cast<DataType>(operand.type) != DataType::kInt8) return false;
  if (static_cast<DataType>(operand.scale_type) == DataType::kNone) return true;
  const auto whole_folds = [k](std::int64_t cols) { return cols % kSide == 0 || cols >= k; };
  return k_along_rows && operand.zero_points == 0 && whole_folds(operand.group) &&
         whole_folds(operand.block_cols);
}

// The array without overlap. Types of more than 8 bits take a cycle for each byte.
Cycles formula_cycles(const Matmul& matmul) {
  const auto bytes = [](std::int64_t type) {
    return vp_npu::bytes_of(static_cast<DataType>(type));
  };
  const Cycles load = kSide * bytes(matmul.unpack_type != 0 ? matmul.unpack_type : matmul.b.type);
  const Cycles fold = load + matmul.m * bytes(matmul.a.type) + 2 * kSide - 2;
  return ceil_div(matmul.k, kSide) * ceil_div(matmul.n, kSide) * fold;
}

double peak(DataType activations) {
  return static_cast<double>(kSide * kSide) / vp_npu::bytes_of(activations);
}

void check_size(const vp_npu::Parameters& parameters) {
  if (parameters.integer("rows") == kSide && parameters.integer("cols") == kSide) return;
  throw vp_npu::InputError({"", "mac.model", "verilated"}, "the Verilog array is 8 by 8",
                           "set mac.rows and mac.cols to 8");
}

class VerilatedArray : public vp_npu::MacArray {
 public:
  VerilatedArray(const sc_core::sc_module_name& name, const vp_npu::ComponentContext& context)
      : MacArray(name, context),
        rtl_cycles_(context.probe.counter("mac.rtl_cycles")),
        formula_cycles_(context.probe.counter("mac.formula_cycles")) {
    check_size(context.parameters);
  }

 private:
  vp_npu::MatmulPasses passes(const Matmul& matmul) const override {
    return {ceil_div(matmul.n, kSide), 1};
  }
  double peak_macs_per_cycle(DataType activations) const override { return peak(activations); }

  // For the products that the Verilog does not take.
  Cycles cycles(const Matmul& matmul) const override {
    formula_cycles_ += formula_cycles(matmul);
    return formula_cycles(matmul);
  }

  bool computes(const Matmul& matmul) const override {
    return suits_array(matmul.a, matmul.k, true) &&
           suits_array(matmul.b, matmul.k, matmul.b_transposed != 0) &&
           (matmul.unpack_type == 0 || matmul.unpack_type == matmul.b.type);
  }

  Cycles compute(const Matmul& matmul, std::uint8_t* memory) override {
    std::vector<float> out(memory != nullptr ? matmul.m * matmul.n : 0);
    if (memory != nullptr && matmul.accumulate != 0)
      vp_npu::read_rows(memory, matmul.out, {0, matmul.m, matmul.n, out.data(), matmul.n});
    const Cycles start = array_.clock_edges();
    for (std::int64_t col = 0; col < matmul.n; col += kSide) {
      for (std::int64_t k = 0; k < matmul.k; k += kSide) add_fold(matmul, memory, col, k, out);
    }
    for (std::int64_t row = 0; memory != nullptr && row < matmul.m; ++row)
      vp_npu::write_row(memory, matmul.out, row, matmul.n, &out[row * matmul.n]);
    const Cycles measured = array_.clock_edges() - start;
    rtl_cycles_ += measured;
    return measured;
  }

  void add_fold(const Matmul& matmul, const std::uint8_t* memory, std::int64_t first_col,
                std::int64_t first_k, std::vector<float>& out) {
    const Factors a(memory, matmul.a, matmul.m, matmul.k, true);
    const Factors b(memory, matmul.b, matmul.n, matmul.k, matmul.b_transposed != 0);
    std::array<ArrayDriver::Lanes, kSide> weights{};
    std::vector<ArrayDriver::Lanes> rows(matmul.m);
    for (std::int64_t at = 0; at < kSide; ++at) {
      for (std::int64_t col = 0; col < kSide; ++col)
        weights[at][col] = b.stored(first_col + col, first_k + at);
      for (std::int64_t row = 0; row < matmul.m; ++row) rows[row][at] = a.stored(row, first_k + at);
    }
    array_.load(weights);
    const std::vector<ArrayDriver::Sums> sums = array_.multiply(rows);
    for (std::int64_t row = 0; memory != nullptr && row < matmul.m; ++row) {
      for (std::int64_t col = first_col; col < std::min(first_col + kSide, matmul.n); ++col) {
        out[row * matmul.n + col] += static_cast<float>(sums[row][col - first_col]) *
                                     a.scale(row, first_k) * b.scale(col, first_k);
      }
    }
  }

  ArrayDriver array_;
  std::int64_t& rtl_cycles_;
  std::int64_t& formula_cycles_;
};

void describe_costs(const vp_npu::Parameters& parameters, vp_npu::CostModel& costs) {
  check_size(parameters);
  costs.matmul_cycles = formula_cycles;
  costs.peak_macs_per_cycle = peak;
}

std::vector<vp_npu::Implementation> models() {
  return {vp_npu::implement<VerilatedArray>(
      "verilated", "an 8 by 8 int8 systolic array in Verilog, run by Verilator", {},
      describe_costs)};
}

}  // namespace

extern "C" const vp_npu::Plugin* vp_npu_plugin() {
  return vp_npu::plugin_of<models>();
}

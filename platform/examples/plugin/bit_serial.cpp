// A plug-in with one model: a MAC array that takes its activations a few bits a cycle.
#include <vp_npu/plugin.hpp>

namespace {

using vp_npu::ceil_div;
using vp_npu::Cycles;
using vp_npu::DataType;
using vp_npu::Matmul;
using vp_npu::Parameter;

// The simulation and the compiler share these formulas.
struct Timing {
  explicit Timing(const vp_npu::Parameters& parameters)
      : rows(parameters.integer("rows")),
        cols(parameters.integer("cols")),
        bits_per_cycle(parameters.integer("bits_per_cycle")) {}

  Cycles per_row(DataType activations) const {
    return ceil_div(vp_npu::bits_of(activations), bits_per_cycle);
  }
  std::int64_t folds(const Matmul& matmul) const {
    return ceil_div(matmul.k, rows) * ceil_div(matmul.n, cols);
  }
  // A fold loads a row of weights a cycle, and then all rows of `a` pass them.
  Cycles cycles(const Matmul& matmul) const {
    return folds(matmul) * (rows + matmul.m * per_row(static_cast<DataType>(matmul.a.type)));
  }
  double peak(DataType activations) const {
    return static_cast<double>(rows * cols) / per_row(activations);
  }

  std::int64_t rows, cols, bits_per_cycle;
};

// The role's class checks the commands, claims the SRAM and computes the values.
class BitSerialArray : public vp_npu::MacArray {
 public:
  BitSerialArray(const sc_core::sc_module_name& name, const vp_npu::ComponentContext& context)
      : MacArray(name, context),
        timing_(context.parameters),
        folds_(context.probe.counter("mac.folds")) {}

 private:
  vp_npu::MatmulPasses passes(const Matmul& matmul) const override {
    return {ceil_div(matmul.n, timing_.cols), 1};
  }
  Cycles cycles(const Matmul& matmul) const override {
    folds_ += timing_.folds(matmul);
    return timing_.cycles(matmul);
  }
  double peak_macs_per_cycle(DataType activations) const override {
    return timing_.peak(activations);
  }

  Timing timing_;
  std::int64_t& folds_;  // result.json gives it for each phase
};

void describe_costs(const vp_npu::Parameters& parameters, vp_npu::CostModel& costs) {
  const Timing timing(parameters);
  costs.matmul_cycles = [timing](const Matmul& matmul) { return timing.cycles(matmul); };
  costs.peak_macs_per_cycle = [timing](DataType type) { return timing.peak(type); };
}

std::vector<vp_npu::Implementation> models() {
  return {vp_npu::implement<BitSerialArray>(
      "bit_serial", "takes a few bits of each activation a cycle",
      {Parameter::integer("bits_per_cycle", 2, 1, 32, "of each activation")}, describe_costs)};
}

}  // namespace

extern "C" const vp_npu::Plugin* vp_npu_plugin() {
  return vp_npu::plugin_of<models>();
}

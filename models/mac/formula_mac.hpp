// A MAC array whose simulated time and whose cost formulas are the same `Timing` class.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "models/mac/mac_array.hpp"

namespace vp_npu {

template <class Timing>
class FormulaMacArray : public MacArray {
 public:
  FormulaMacArray(const sc_core::sc_module_name& name, const ComponentContext& context)
      : MacArray(name, context), timing_(context.parameters) {}

 private:
  MatmulPasses passes(const Matmul& matmul) const override { return timing_.passes(matmul); }
  Cycles cycles(const Matmul& matmul) const override { return timing_.cycles(matmul); }
  double peak_macs_per_cycle(DataType activations) const override {
    return timing_.peak_macs_per_cycle(activations);
  }

  Timing timing_;
};

template <class Timing>
Implementation implement_formula_mac(std::string name, std::string summary,
                                     std::vector<Parameter> declared) {
  return implement<FormulaMacArray<Timing>>(
      std::move(name), std::move(summary), std::move(declared),
      [](const Parameters& parameters, CostModel& costs) {
        const Timing timing(parameters);
        costs.matmul_cycles = [timing](const Matmul& matmul) { return timing.cycles(matmul); };
        costs.peak_macs_per_cycle = [timing](DataType activations) {
          return timing.peak_macs_per_cycle(activations);
        };
      });
}

}  // namespace vp_npu

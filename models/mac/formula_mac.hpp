// A MAC array that takes its time from the `Timing` class of its cost formulas.
#pragma once

#include "models/mac/mac_array.hpp"

namespace vp_npu {

template <class Timing>
class FormulaMacArray : public MacArray {
 public:
  FormulaMacArray(const sc_core::sc_module_name& name, const ComponentContext& context)
      : MacArray(name, context), timing_(context.parameters) {
    remember_costs();
  }

 private:
  MatmulPasses passes(const Matmul& matmul) const override { return timing_.passes(matmul); }
  Cycles cycles(const Matmul& matmul) const override { return timing_.cycles(matmul); }
  double peak_macs_per_cycle(DataType activations) const override {
    return timing_.peak_macs_per_cycle(activations);
  }

  Timing timing_;
};

}  // namespace vp_npu

#include "models/arch/builtin/descriptions.hpp"
#include "models/arch/builtin/simd_timing.hpp"
#include "models/vector/vector_models.hpp"
#include "models/vector/vector_unit.hpp"

namespace vp_npu {
namespace {

class SimdVectorUnit : public VectorUnit {
 public:
  SimdVectorUnit(const sc_core::sc_module_name& name, const ComponentContext& context)
      : VectorUnit(name, context), timing_(context.parameters) {
    remember_costs();
  }

 private:
  Cycles cycles(Opcode opcode, const Vector& vector) const override {
    return timing_(opcode, vector);
  }

  SimdTiming timing_;
};

}  // namespace

Implementation simd_vector() {
  return implement<SimdVectorUnit>(describe_simd_vector());
}

}  // namespace vp_npu

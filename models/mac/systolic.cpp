#include "models/arch/builtin/descriptions.hpp"
#include "models/arch/builtin/systolic_timing.hpp"
#include "models/mac/formula_mac.hpp"
#include "models/mac/mac_models.hpp"

namespace vp_npu {

Implementation systolic_mac() {
  return implement<FormulaMacArray<SystolicTiming>>(describe_systolic_mac());
}

}  // namespace vp_npu

#include "models/arch/builtin/adder_tree_timing.hpp"
#include "models/arch/builtin/descriptions.hpp"
#include "models/mac/formula_mac.hpp"
#include "models/mac/mac_models.hpp"

namespace vp_npu {

Implementation adder_tree_mac() {
  return implement<FormulaMacArray<AdderTreeTiming>>(describe_adder_tree_mac());
}

}  // namespace vp_npu

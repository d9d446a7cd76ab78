// An SRAM without conflicts: every command has the bandwidth of all banks, whatever its strides.
#include <algorithm>

#include "models/arch/builtin/descriptions.hpp"
#include "models/arch/builtin/transfer_formulas.hpp"
#include "models/sram/sram.hpp"
#include "models/sram/sram_models.hpp"

namespace vp_npu {
namespace {

class IdealSram : public Sram {
 public:
  IdealSram(const sc_core::sc_module_name& name, const ComponentContext& context)
      : Sram(name, context), bytes_per_cycle_(sram_bytes_per_cycle(context.parameters)) {}

 private:
  SramTiming serve(const SramClaim& claim) override {
    return {std::max(claim.engine_cycles, ceil_div(claim.bytes, bytes_per_cycle_)), 0};
  }

  std::int64_t bytes_per_cycle_;
};

}  // namespace

Implementation ideal_sram() {
  return implement<IdealSram>(describe_ideal_sram());
}

}  // namespace vp_npu

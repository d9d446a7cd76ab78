#include "platform/soc/soc.hpp"

#include <utility>

#include "models/common/registry.hpp"
#include "models/dram/dram.hpp"

namespace vp_npu {

Soc::Soc(const sc_core::sc_module_name& name, Hardware hardware, const Registry& registry)
    : sc_module(name),
      hardware_(std::move(hardware)),
      clock_(hardware_.clock_mhz()),
      npu_("npu", hardware_, registry),
      host_("host", hardware_, clock_, npu_.probe()),
      dram_(registry.make<Dram>("dram", hardware_, clock_, npu_.probe())) {
  host_.bus.bind(bus_.host);
  npu_.mem.bind(bus_.npu);
  bus_.registers.bind(npu_.regs);
  bus_.dram.bind(dram_->port);
  npu_.irq.bind(irq_);
  host_.irq.bind(irq_);
}

Soc::~Soc() = default;

}  // namespace vp_npu

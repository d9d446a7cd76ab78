#include "platform/soc/soc.hpp"

#include <fmt/core.h>
#include <utility>

#include "models/common/registry.hpp"
#include "models/dram/dram.hpp"
#include "models/transport/traffic_generator.hpp"

namespace vp_npu {
namespace {

TrafficPattern traffic_pattern(const Hardware& hardware) {
  const Parameters& platform = hardware.platform;
  const std::int64_t range_bytes = platform.integer("traffic.range_mb") * kMiB;
  const std::int64_t offset = (hardware.dram_bytes() - range_bytes) / (4 * kKiB) * (4 * kKiB);
  return {platform.real("traffic.gbps"), platform.integer("traffic.transfer_bytes"),
          platform.real("traffic.write_share"), kDramBase + offset, range_bytes};
}

}  // namespace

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
  if (const TrafficPattern pattern = traffic_pattern(hardware_); pattern.gbps > 0) {
    traffic_ =
        std::make_unique<TrafficGenerator>("traffic", pattern, hardware_, clock_, npu_.probe());
    traffic_->memory.bind(bus_.npu);
  }
}

Soc::~Soc() = default;

void check_traffic_range(const Hardware& hardware, std::int64_t context_bytes) {
  const TrafficPattern pattern = traffic_pattern(hardware);
  if (pattern.gbps == 0 || static_cast<std::int64_t>(pattern.base - kDramBase) >= context_bytes)
    return;
  throw InputError(hardware.origins.at("traffic.range_mb"),
                   fmt::format("the context leaves only {} MiB of the DRAM for background traffic",
                               (hardware.dram_bytes() - context_bytes) / kMiB),
                   "lower it, or raise hardware.dram.capacity_gb");
}

}  // namespace vp_npu

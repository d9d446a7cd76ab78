#include "platform/soc/soc.hpp"

#include <fmt/core.h>
#include <utility>

#include "models/arch/gpu.hpp"
#include "models/common/registry.hpp"
#include "models/dram/dram.hpp"
#include "models/transport/traffic_generator.hpp"
#include "platform/soc/helper.hpp"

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

Soc::Soc(const sc_core::sc_module_name& name, Hardware hardware, const Registry& registry,
         bool has_gpu, bool host_executes)
    : sc_module(name),
      hardware_(std::move(hardware)),
      clock_(hardware_.clock_mhz()),
      npu_("npu", hardware_, registry),
      host_("host", hardware_, clock_, npu_.probe()),
      dram_(registry.make<Dram>("dram", hardware_, clock_, npu_.probe())) {
  host_.bus.bind(bus_.host);
  npu_.mem.bind(bus_.npu);
  npu_.run_ahead_if_built_in(registry);
  bus_.registers.bind(register_bus_.port);
  register_bus_.devices.bind(npu_.regs);
  register_bus_.devices.bind(interrupts_.port);
  bus_.dram.bind(dram_->port);
  npu_.irq.bind(npu_irq_);
  interrupts_.lines[InterruptController::kNpu].bind(npu_irq_);
  interrupts_.lines[InterruptController::kGpu].bind(gpu_irq_);
  interrupts_.irq.bind(irq_);
  host_.irq.bind(irq_);
  const auto add_helper = [this](const Hardware& described, sc_core::sc_signal<bool>& line) {
    auto helper = std::make_unique<Helper>(described, npu_.probe());
    register_bus_.devices.bind(helper->executor().regs);
    helper->executor().mem.bind(bus_.npu);
    helper->executor().irq.bind(line);
    return helper;
  };
  if (has_gpu) gpu_ = add_helper(gpu_hardware(hardware_), gpu_irq_);
  if (host_executes) {
    host_executor_ = add_helper(host_hardware(hardware_), executed_);
    host_.attach_executor(executed_, has_gpu);
  }
  if (const TrafficPattern pattern = traffic_pattern(hardware_); pattern.gbps > 0) {
    traffic_ =
        std::make_unique<TrafficGenerator>("traffic", pattern, hardware_, clock_, npu_.probe());
    traffic_->memory.bind(bus_.npu);
  }
}

Soc::~Soc() = default;

std::int64_t usable_dram_bytes(const Hardware& hardware) {
  const TrafficPattern pattern = traffic_pattern(hardware);
  return pattern.gbps == 0 ? hardware.dram_bytes()
                           : static_cast<std::int64_t>(pattern.base - kDramBase);
}

void check_traffic_range(const Hardware& hardware, std::int64_t context_bytes) {
  if (traffic_pattern(hardware).gbps == 0 || usable_dram_bytes(hardware) >= context_bytes) return;
  throw InputError(hardware.origins.at("traffic.range_mb"),
                   fmt::format("the context leaves only {} MiB of the DRAM for background traffic",
                               (hardware.dram_bytes() - context_bytes) / kMiB),
                   "lower it, or raise hardware.dram.capacity_gb");
}

}  // namespace vp_npu

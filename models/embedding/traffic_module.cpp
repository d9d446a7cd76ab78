#include "include/vp_npu/traffic.hpp"
#include "models/arch/config/described_hardware.hpp"
#include "models/common/clock.hpp"

namespace vp_npu {

struct TrafficModule::Parts {
  Parts(const DescribedHardware& described, const TrafficPattern& pattern)
      : hardware(described.hardware),
        clock(hardware.clock_mhz()),
        generator("generator", pattern, hardware, clock, probe) {}

  Hardware hardware;
  Clock clock;
  Probe probe;
  TrafficGenerator generator;
};

TrafficModule::TrafficModule(const sc_core::sc_module_name& name,
                             const HardwareDescription& hardware, const TrafficPattern& pattern)
    : sc_module(name), parts_(std::make_unique<Parts>(hardware.detail(), pattern)) {
  parts_->generator.memory.bind(mem);
}

TrafficModule::~TrafficModule() = default;

void TrafficModule::stop() {
  parts_->generator.stop();
}

void TrafficModule::resume() {
  parts_->generator.resume();
}

const std::map<std::string, std::int64_t>& TrafficModule::counters() const {
  return parts_->probe.counters();
}

}  // namespace vp_npu

#include <fmt/core.h>
#include <stdexcept>
#include <vector>

#include "include/vp_npu/dram.hpp"
#include "models/arch/config/described_hardware.hpp"
#include "models/common/plain_access.hpp"
#include "models/common/registry.hpp"
#include "models/dram/dram.hpp"
#include "models/npu/npu.hpp"

namespace vp_npu {

struct DramModule::Parts {
  Parts(const DescribedHardware& described, Npu* npu)
      : hardware(described.hardware),
        clock(hardware.clock_mhz()),
        probe(npu != nullptr ? npu->probe() : own_probe),
        dram(described.registry->make<Dram>("model", hardware, clock, probe)) {}

  void access(Direction direction, Address address, std::uint8_t* bytes, std::size_t length) const {
    if (length == 0 ||
        debug_access(dram->port.get_base_interface(), direction, address, bytes, length))
      return;
    throw std::out_of_range(
        fmt::format("{}: {} bytes at {:#x} are beyond it", dram->name(), length, address));
  }

  Hardware hardware;
  Clock clock;
  Probe own_probe;
  Probe& probe;
  std::unique_ptr<Dram> dram;
};

DramModule::DramModule(const sc_core::sc_module_name& name, const HardwareDescription& hardware,
                       Npu* counted_with)
    : sc_module(name), parts_(std::make_unique<Parts>(hardware.detail(), counted_with)) {
  port.bind(parts_->dram->port);
}

DramModule::~DramModule() = default;

std::uint64_t DramModule::size_bytes() const {
  return parts_->hardware.dram_bytes();
}

void DramModule::poke(std::uint64_t address, const std::uint8_t* bytes, std::size_t length) {
  std::vector<std::uint8_t> copy(bytes, bytes + length);  // a payload's data is never const
  parts_->access(Direction::kWrite, address, copy.data(), length);
}

void DramModule::peek(std::uint64_t address, std::uint8_t* bytes, std::size_t length) {
  parts_->access(Direction::kRead, address, bytes, length);
}

const std::map<std::string, std::int64_t>& DramModule::counters() const {
  return parts_->probe.counters();
}

}  // namespace vp_npu

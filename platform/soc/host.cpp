#include "platform/soc/host.hpp"

#include <array>
#include <stdexcept>
#include <utility>
#include <vector>

#include "firmware/little_endian.h"
#include "models/common/clock.hpp"
#include "models/common/plain_access.hpp"
#include "models/probe/probe.hpp"
#include "platform/soc/system_bus.hpp"

namespace vp_npu {

Host::Host(const sc_core::sc_module_name& name, const Hardware& hardware, const Clock& clock,
           Probe& probe)
    : sc_module(name),
      clock_(clock),
      probe_(probe),
      launch_time_(clock.picoseconds(hardware.platform.real("host.launch_us") * 1e6)),
      interrupt_time_(clock.picoseconds(hardware.platform.real("host.interrupt_us") * 1e6)) {
  sc_core::sc_spawn([this] { serve(); }, "firmware");
}

void Host::run(std::function<void()> firmware) {
  firmware_ = std::move(firmware);
  started_.notify(sc_core::SC_ZERO_TIME);
  sc_core::sc_start();
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  if (firmware_)
    throw std::runtime_error("the simulation stopped while the host waited for the NPU");
}

void Host::abandon(std::exception_ptr failure) {
  failure_ = std::move(failure);
  sc_core::sc_pause();
}

void Host::serve() {
  for (;;) {
    while (!firmware_) wait(started_);
    // An exception that left the thread would lose its type.
    try {
      firmware_();
    } catch (const std::exception&) {
      failure_ = std::current_exception();
    }
    firmware_ = nullptr;
    sc_core::sc_pause();
  }
}

vp_npu_hooks Host::driver_hooks() {
  return {this,
          [](void* host, std::uint32_t offset) {
            return static_cast<Host*>(host)->access_register(Direction::kRead, offset, 0);
          },
          [](void* host, std::uint32_t offset, std::uint32_t value) {
            static_cast<Host*>(host)->access_register(Direction::kWrite, offset, value);
          },
          [](void* host, std::uint64_t address, const std::uint8_t* bytes, std::size_t length) {
            return static_cast<Host*>(host)->write_memory(address, bytes, length);
          },
          [](void* host) { static_cast<Host*>(host)->wait_for_interrupt(); }};
}

Picoseconds Host::now() const {
  return clock_.now_ps();
}

void Host::debug_access(Direction direction, Address address, std::uint8_t* bytes,
                        std::int64_t length) {
  if (!vp_npu::debug_access(*bus[0], direction, address, bytes, length)) {
    throw std::runtime_error("the DRAM model refused a debug access");
  }
}

std::uint32_t Host::access_register(Direction direction, std::uint32_t offset,
                                    std::uint32_t value) {
  std::array<std::uint8_t, 4> bytes{};
  vp_npu_write32(bytes.data(), value);
  timed_access(*bus[0], direction, kRegisterBase + offset, bytes.data(), bytes.size());
  return vp_npu_read32(bytes.data());
}

bool Host::write_memory(Address address, const std::uint8_t* bytes, std::size_t length) {
  std::vector<std::uint8_t> copy(bytes, bytes + length);  // a payload's data is never const
  const auto size = static_cast<std::int64_t>(length);
  if (!timed_access(*bus[0], Direction::kWrite, address, copy.data(), size)) return false;
  probe_.emit(&Listener::memory_loaded, address, size);
  return true;
}

void Host::wait_for_interrupt() {
  const Picoseconds since = now();
  if (!irq.read()) wait(irq.posedge_event());
  asleep_ += now() - since;
  wait(interrupt_time_);
}

}  // namespace vp_npu

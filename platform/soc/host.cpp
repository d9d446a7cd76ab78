#include "platform/soc/host.hpp"

#include <array>
#include <stdexcept>
#include <utility>
#include <vector>

#include "firmware/little_endian.h"
#include "firmware/registers.h"
#include "include/vp_npu/device.hpp"
#include "models/common/clock.hpp"
#include "models/common/plain_access.hpp"
#include "models/probe/probe.hpp"
#include "platform/soc/interrupt_controller.hpp"
#include "platform/soc/system_bus.hpp"

namespace vp_npu {
namespace {

constexpr Address kControllerBase = kRegisterBase + VP_NPU_REGISTER_SPACE_BYTES;
constexpr Address kGpuBase = kControllerBase + VP_NPU_REGISTER_SPACE_BYTES;

}  // namespace

Host::Host(const sc_core::sc_module_name& name, const Hardware& hardware, const Clock& clock,
           Probe& probe)
    : sc_module(name),
      clock_(clock),
      probe_(probe),
      launch_time_(clock.picoseconds(hardware.platform.real("host.launch_us") * 1e6)),
      interrupt_time_(clock.picoseconds(hardware.platform.real("host.interrupt_us") * 1e6)),
      poll_time_(clock.picoseconds(hardware.platform.real("host.poll_us") * 1e6)) {
  sc_core::sc_spawn([this] { serve(); }, "firmware");
}

void Host::run(std::function<void()> firmware) {
  if (!firmware_) {
    firmware_ = std::move(firmware);
    started_.notify(sc_core::SC_ZERO_TIME);
    // Somebody else's pause must not leave the firmware at work on a caller that has gone.
    do {
      sc_core::sc_start();
    } while (firmware_ && !failure_ && sc_core::sc_get_status() == sc_core::SC_PAUSED &&
             sc_core::sc_pending_activity());
  }
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  if (firmware_) throw DeviceError("the simulation stopped while the host waited for the NPU");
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
    } catch (const sc_core::sc_unwind_exception&) {
      throw;
    } catch (...) {
      failure_ = std::current_exception();
    }
    firmware_ = nullptr;
    sc_core::sc_pause();
  }
}

template <Address Base, int Source>
vp_npu_hooks Host::hooks_for() {
  return {this,
          [](void* host, std::uint32_t offset) {
            return static_cast<Host*>(host)->access_register(Direction::kRead, Base + offset);
          },
          [](void* host, std::uint32_t offset, std::uint32_t value) {
            static_cast<Host*>(host)->access_register(Direction::kWrite, Base + offset, value);
          },
          [](void* host, std::uint64_t address, const std::uint8_t* bytes, std::size_t length) {
            return static_cast<Host*>(host)->write_memory(address, bytes, length);
          },
          [](void* host) { static_cast<Host*>(host)->sleep(Source, /*polls=*/false); },
          [](void* host) { static_cast<Host*>(host)->sleep(Source, /*polls=*/true); },
          [](void* host) { sc_core::wait(static_cast<Host*>(host)->launch_time_); }};
}

vp_npu_hooks Host::driver_hooks() {
  return hooks_for<kRegisterBase, InterruptController::kNpu>();
}

vp_npu_hooks Host::gpu_hooks() {
  return hooks_for<kGpuBase, InterruptController::kGpu>();
}

void Host::attach_executor(const sc_core::sc_signal_in_if<bool>& done, bool follows_gpu) {
  executed_ = &done;
  has_gpu_ = follows_gpu;
}

// The host does that work itself, so it neither sleeps nor takes an interrupt. The executor
// charges the launch.
vp_npu_hooks Host::executor_hooks() {
  vp_npu_hooks hooks =
      has_gpu_ ? hooks_for<kGpuBase + VP_NPU_REGISTER_SPACE_BYTES, InterruptController::kGpu>()
               : gpu_hooks();
  hooks.wait_for_interrupt = hooks.pause = [](void* host) {
    const auto& done = *static_cast<Host*>(host)->executed_;
    if (!done.read()) sc_core::wait(done.posedge_event());
  };
  hooks.before_launch = nullptr;
  return hooks;
}

void Host::set_npu_vector(std::uint32_t vector) {
  access_register(Direction::kWrite, kControllerBase + InterruptController::kFirstVector, vector);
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

std::uint32_t Host::access_register(Direction direction, Address address, std::uint32_t value) {
  std::array<std::uint8_t, 4> bytes{};
  vp_npu_write32(bytes.data(), value);
  timed_access(*bus[0], direction, address, bytes.data(), bytes.size());
  return vp_npu_read32(bytes.data());
}

bool Host::write_memory(Address address, const std::uint8_t* bytes, std::size_t length) {
  std::vector<std::uint8_t> copy(bytes, bytes + length);  // a payload's data is never const
  const auto size = static_cast<std::int64_t>(length);
  if (!timed_access(*bus[0], Direction::kWrite, address, copy.data(), size)) return false;
  probe_.emit(&Listener::memory_loaded, address, size);
  return true;
}

// The other source is masked: the NPU's call stays pending while the GPU serves it.
void Host::sleep(int source, bool polls) {
  const auto claim = [this] {
    return access_register(Direction::kRead, kControllerBase + InterruptController::kClaim);
  };
  const Picoseconds since = now();
  const sc_core::sc_time next_poll = sc_core::sc_time_stamp() + poll_time_;
  access_register(Direction::kWrite, kControllerBase + InterruptController::kEnable, 1U << source);
  std::uint32_t vector = claim();
  for (; vector == InterruptController::kNoVector; vector = claim()) {
    if (polls && sc_core::sc_time_stamp() >= next_poll) break;
    if (irq.read()) continue;  // the line lags by a delta cycle, which each access waits
    if (polls) {
      wait(next_poll - sc_core::sc_time_stamp(), irq.posedge_event());
    } else {
      wait(irq.posedge_event());
    }
  }
  asleep_ += now() - since;
  if (vector == InterruptController::kNoVector) return;
  ++interrupts_[vector];
  wait(interrupt_time_);
}

}  // namespace vp_npu

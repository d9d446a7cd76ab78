// What the command processor sees of the registers.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <systemc>

#include "firmware/registers.h"
#include "models/arch/power/operating_points.hpp"
#include "models/arch/units.hpp"

namespace vp_npu {

struct LaunchRequest {
  Address stream = 0;
  Address parameters = 0;
  std::uint32_t entry = 0;
  std::uint32_t gpu_layers = 0;       // for kGpuLayersRegister
  std::int64_t cache_sram_bytes = 0;  // at the top of the SRAM, which the stream must leave free
};

struct FaultReport {
  vp_npu_fault code;
  std::uint32_t offset;  // of the instruction in its stream
  std::string detail;    // for people; no register holds it
};

class LaunchControl : public virtual sc_core::sc_interface {
 public:
  virtual LaunchRequest await_doorbell() = 0;
  // Waits while the FIFO is full. False if the launch has been cancelled.
  virtual bool write_token(std::uint32_t token) = 0;
  // Waits until the host has served it. False likewise.
  virtual bool call(std::uint32_t service) = 0;
  // Until the launch ends. Gives the time to wait before the next instruction; throws DeviceFault.
  virtual sc_core::sc_time set_operating_point(const PowerSetting& setting) = 0;
  // Ends each launch, a cancelled one too.
  virtual void finish(const std::optional<FaultReport>& fault) = 0;

  // `cancel` is called when a reset, the watchdog or a misuse of the registers stops a launch. It
  // must not wait.
  virtual void on_reset(std::function<void()> cancel) = 0;
};

}  // namespace vp_npu

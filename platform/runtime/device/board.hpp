// What a Device runs on: the stand-alone platform, or the caller's through hooks.
#pragma once

#include <functional>
#include <memory>

#include "compiler/artefacts/ready_context.hpp"
#include "include/vp_npu/device.hpp"
#include "models/arch/config/described_hardware.hpp"
#include "platform/runtime/device/device_memory.hpp"
#include "platform/soc/drivers.hpp"

namespace vp_npu {

class Board {
 public:
  explicit Board(const HardwareDescription& hardware);
  Board(const HardwareDescription& hardware, const DeviceHooks& hooks);
  Board(const Board&) = delete;
  Board& operator=(const Board&) = delete;
  ~Board();

  const DescribedHardware& described() const { return described_; }
  Soc* soc() const { return soc_.get(); }  // null on the caller's platform
  Drivers& drivers() { return drivers_; }
  DeviceMemory& memory() { return memory_; }

  // In the calling thread, or else in the host's.
  void run(const std::function<void()>& firmware);
  // For what only reads registers, which it can even after sc_stop.
  void inspect(const std::function<void(const vp_npu_device&)>& reader);

  // The rest is for the firmware. In a timing run there is no writer, and the load only takes time.
  void load_weights(Address address, std::int64_t bytes, const WeightWriter& write);
  void clear(Address address, std::int64_t bytes);
  static double now_ms();

 private:
  void write(Address address, const std::uint8_t* bytes, std::int64_t length);

  DescribedHardware described_;
  std::unique_ptr<Soc> soc_;
  Drivers drivers_;
  DeviceMemory memory_;
};

}  // namespace vp_npu

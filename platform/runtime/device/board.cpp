#include "platform/runtime/device/board.hpp"

#include <algorithm>
#include <array>
#include <fmt/core.h>

#include "firmware/little_endian.h"
#include "models/common/plain_access.hpp"
#include "platform/soc/soc.hpp"

namespace vp_npu {
namespace {

// Our own memory takes tiles.
DescribedHardware for_own_platform(DescribedHardware described) {
  if (described.assumes_transport)
    described.hardware.platform.values["transport"] = std::string("tile");
  return described;
}

std::unique_ptr<Soc> build_soc(const DescribedHardware& described) {
  if (sc_core::sc_get_status() != sc_core::SC_ELABORATION)
    throw DeviceError("the simulation has started; make every Device before the first is used");
  return std::make_unique<Soc>(sc_core::sc_gen_unique_name("vp_npu_soc", true), described.hardware,
                               *described.registry, /*has_gpu=*/true);
}

bool has_stopped() {
  return (sc_core::sc_get_status() & (sc_core::SC_STOPPED | sc_core::SC_END_OF_SIMULATION)) != 0;
}

}  // namespace

Board::Board(const HardwareDescription& hardware)
    : described_(for_own_platform(hardware.detail())),
      soc_(build_soc(described_)),
      drivers_(*soc_),
      memory_(kDramBase, std::max<std::int64_t>(0, usable_dram_bytes(described_.hardware))) {}

Board::Board(const HardwareDescription& hardware, const DeviceHooks& hooks)
    : described_(hardware.detail()),
      drivers_(hooks.npu),
      memory_(hooks.memory_base, hooks.memory_bytes) {}

Board::~Board() = default;

void Board::run(const std::function<void()>& firmware) {
  if (sc_core::sc_get_status() == sc_core::SC_RUNNING) {
    if (sc_core::sc_get_current_process_handle().proc_kind() == sc_core::SC_METHOD_PROC_)
      throw DeviceError("an SC_METHOD cannot wait for the device; call it from a thread");
    return firmware();
  }
  if (has_stopped()) throw DeviceError("the simulation has stopped");
  if (!soc_) throw DeviceError("on your own platform, call the device from a SystemC thread");
  soc_->host().run(firmware);
}

void Board::inspect(const std::function<void(const vp_npu_device&)>& reader) {
  if (!soc_ || !has_stopped()) return run([&] { reader(drivers_.npu()); });
  vp_npu_device stopped{};
  stopped.hooks = {&soc_->npu(), [](void* npu, std::uint32_t offset) {
                     std::array<std::uint8_t, 4> bytes{};
                     debug_access(static_cast<Npu*>(npu)->regs.get_base_interface(),
                                  Direction::kRead, offset, bytes.data(), bytes.size());
                     return vp_npu_read32(bytes.data());
                   }};
  reader(stopped);
}

// The bytes go in at once, and then the load takes what is left of its time. So it costs the same
// with data and without.
void Board::load_weights(Address address, std::int64_t bytes, const WeightWriter& write_weights) {
  const Hardware& hardware = described_.hardware;
  const double gbps = std::min(hardware.platform.real("host.load_gbps"), hardware.peak_dram_gbps());
  const sc_core::sc_time end = sc_core::sc_time_stamp() +
                               sc_core::sc_time(static_cast<double>(bytes) / gbps, sc_core::SC_NS);
  if (write_weights) {
    write_weights([&](std::int64_t offset, const std::uint8_t* piece, std::int64_t length) {
      write(address + offset, piece, length);
    });
  }
  if (soc_) soc_->npu().probe().emit(&Listener::memory_loaded, address, bytes);
  if (end > sc_core::sc_time_stamp()) sc_core::wait(end - sc_core::sc_time_stamp());
}

void Board::clear(Address address, std::int64_t bytes) {
  const Bytes zeros(std::min(bytes, kMiB));
  for (std::int64_t done = 0; done < bytes; done += kMiB)
    write(address + done, zeros.data(), std::min(kMiB, bytes - done));
  if (soc_) soc_->npu().probe().emit(&Listener::memory_loaded, address, bytes);
}

double Board::now_ms() {
  return sc_core::sc_time_stamp().to_seconds() * 1e3;
}

void Board::write(Address address, const std::uint8_t* bytes, std::int64_t length) {
  if (soc_) {
    Bytes copy(bytes, bytes + length);  // a payload's data is never const
    return soc_->host().debug_access(Direction::kWrite, address, copy.data(), length);
  }
  const vp_npu_hooks& hooks = drivers_.npu().hooks;
  if (!hooks.write_memory(hooks.context, address, bytes, length))
    throw DeviceError(fmt::format("system memory refused {} bytes at {:#x}", length, address));
}

}  // namespace vp_npu

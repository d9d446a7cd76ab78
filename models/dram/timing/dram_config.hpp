// What the banked DRAM's timing is built from. Nothing in this folder needs SystemC.
#pragma once

#include <cstdint>

#include "models/arch/dram_device.hpp"
#include "models/arch/region.hpp"

namespace vp_npu {

// Each channel's controller chooses among this many bursts.
constexpr int kQueueBursts = 32;

enum class RefreshMode : std::uint8_t { kAllBank, kPerBank };

// The fields of an address within a channel, from the high end.
enum class AddressMapping : std::uint8_t { kRowBankColumn, kRowColumnBank, kBankRowColumn };

struct DramConfig {
  DramGeometry geometry;
  DramTimings timings;
  std::int64_t channels;
  double burst_ns;
  bool bank_hash;
  RefreshMode refresh;
  AddressMapping mapping;

  // From a request to the start of its data, on an idle channel.
  double row_hit_latency_ns(Direction direction) const {
    return direction == Direction::kRead ? timings.read_latency_ns : timings.write_latency_ns;
  }
  double closed_bank_latency_ns(Direction direction) const {
    return timings.activate_to_access_ns + row_hit_latency_ns(direction);
  }

  // The idle time on the data bus when it turns to `direction`.
  double turnaround_ns(Direction direction) const {
    return direction == Direction::kRead ? timings.write_to_read_ns : timings.read_to_write_ns;
  }

  double share_of_channels(std::int64_t count) const {
    return static_cast<double>(count) / static_cast<double>(channels);
  }
};

// From the parameters of the model "banked".
DramConfig dram_config(const Parameters& dram);

}  // namespace vp_npu

#include "models/dram/timing/controller.hpp"

#include <algorithm>
#include <utility>

namespace vp_npu {

Controller::Controller(const DramConfig& config)
    : config_(config),
      map_(config),
      refresh_(config),
      channels_(config.channels, Channel(config_)) {}

void Controller::offer(Direction direction, const Region& region, double arrival_ns) {
  if (offered_bursts_ == 0) update_rows(arrival_ns);
  for_each_run(region, [&](Address address, std::int64_t /*plane*/, std::int64_t /*row*/) {
    for (const Address end = address + region.shape.run_bytes; address < end;) {
      Address next = std::min(end, (address / kGranuleBytes + 1) * kGranuleBytes);
      bool is_masked = false;
      if (direction == Direction::kWrite) {
        const Address burst_end = (address / kBurstBytes + 1) * kBurstBytes;
        is_masked = address % kBurstBytes != 0 || next < burst_end;
        next = is_masked ? std::min(next, burst_end) : next / kBurstBytes * kBurstBytes;
      }
      const int bursts = static_cast<int>((next - 1) / kBurstBytes - address / kBurstBytes) + 1;
      const DramLocation location = map_.locate(address);
      channels_[location.channel].offer(direction, location, bursts, is_masked, arrival_ns);
      offered_channels_[location.channel] = true;
      offered_bursts_ += bursts;
      address = next;
    }
  });
}

Walk Controller::drain() {
  Walk walk;
  for (std::size_t index = 0; index < channels_.size(); ++index) {
    if (!offered_channels_[index]) continue;
    Channel& channel = channels_[index];
    walk.activates += channel.drain();
    walk.bus_free_ns = std::max(walk.bus_free_ns, channel.bus_free_ns());
    walk.mean_bus_free_ns += channel.bus_free_ns();
    ++walk.channels;
  }
  walk.mean_bus_free_ns /= static_cast<double>(walk.channels);
  walk.bursts = std::exchange(offered_bursts_, 0);
  offered_channels_.reset();
  busy_until_ns_ = std::max(busy_until_ns_, walk.bus_free_ns);
  return walk;
}

// A refresh that interrupts traffic has the reopening of rows in its stall. One that finds the DRAM
// idle leaves them closed.
void Controller::update_rows(double time_ns) {
  if (refresh_.rounds(time_ns) > refresh_.rounds(busy_until_ns_)) {
    for (Channel& channel : channels_) channel.close_rows();
  } else if (displaced_) {
    for (Channel& channel : channels_) channel.displace_rows();
  }
  displaced_ = false;
}

}  // namespace vp_npu

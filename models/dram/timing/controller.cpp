#include "models/dram/timing/controller.hpp"

#include <algorithm>

namespace vp_npu {

Controller::Controller(const DramConfig& config)
    : config_(config),
      map_(config),
      refresh_(config),
      channels_(config.channels, Channel(config_)) {}

Walk Controller::walk(Direction direction, const Region& region, double arrival_ns) {
  update_rows(arrival_ns);
  Walk walk{arrival_ns};
  for_each_run(region, [&](Address address, std::int64_t /*plane*/, std::int64_t /*row*/) {
    for (const Address end = address + region.shape.run_bytes; address < end;) {
      const Address next = std::min(end, (address / kGranuleBytes + 1) * kGranuleBytes);
      const int bursts = static_cast<int>((next - 1) / kBurstBytes - address / kBurstBytes) + 1;
      const DramLocation location = map_.locate(address);
      Channel& channel = channels_[location.channel];
      walk.activates += channel.serve(direction, location, bursts, arrival_ns);
      walk.bursts += bursts;
      walk.bus_free_ns = std::max(walk.bus_free_ns, channel.bus_free_ns());
      address = next;
    }
  });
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

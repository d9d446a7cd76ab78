#include "models/dram/timing/replay.hpp"

#include <algorithm>
#include <utility>

namespace vp_npu {

Replay::Replay(const DramConfig& config)
    : config_(config), controller_(config), remembered_(config, kSampleGranulesPerChannel) {}

void Replay::offer(Direction direction, const Region& region) {
  const std::optional<Direction> before = std::exchange(direction_, direction);
  const double turnaround_ns = before != direction ? config_.turnaround_ns(direction) : 0;
  const Shape shape = region.shape.merged();
  result_.bytes += shape.bytes();
  if (is_small_transfer(shape)) {
    // After a large one it is queued early enough to open its row in time.
    const double opening_ns = config_.timings.precharge_ns + config_.timings.activate_to_access_ns;
    const bool follows_large = before && !has_queued_;
    if (follows_large) bus_free_ns_ = std::max(bus_free_ns_ + turnaround_ns - opening_ns, 0.0);
    controller_.offer(direction, {region.address, shape}, bus_free_ns_);
    has_queued_ = true;
    return;
  }
  drain();
  const TransferCost cost = remembered_.cost(direction, region);
  bus_free_ns_ += cost.busy_ns + (before ? turnaround_ns : config_.timings.activate_to_access_ns);
  controller_.displace_rows(bus_free_ns_);
  result_.bursts += cost.bursts;
  result_.activates += cost.activates;
}

ReplayResult Replay::finish() {
  drain();
  const double latency_ns = config_.row_hit_latency_ns(direction_.value_or(Direction::kRead));
  result_.time_ns = RefreshSchedule(config_).to_absolute_ns(bus_free_ns_ + latency_ns);
  result_.efficiency =
      config_.share_of_channels(result_.bytes) / kBurstBytes * config_.burst_ns / result_.time_ns;
  return result_;
}

void Replay::drain() {
  if (!std::exchange(has_queued_, false)) return;
  const Walk walk = controller_.drain();
  bus_free_ns_ = walk.bus_free_ns;
  result_.bursts += walk.bursts;
  result_.activates += walk.activates;
}

}  // namespace vp_npu

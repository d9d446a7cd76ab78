#include "models/dram/timing/transfer_timer.hpp"

#include <algorithm>

namespace vp_npu {

TransferTimer::TransferTimer(const DramConfig& config)
    : config_(config), controller_(config), remembered_(config, kSampleGranulesPerChannel) {}

TransferCost TransferTimer::charge(Direction direction, const Region& region, double now_ns) {
  const Shape shape = region.shape.merged();
  return is_small_transfer(shape) ? charge_small(direction, {region.address, shape}, now_ns)
                                  : charge_large(direction, region, now_ns);
}

// The banks already make small transfers wait for each other, so only bus time counts as service.
[[gnu::noinline]] TransferCost TransferTimer::charge_small(Direction direction,
                                                           const Region& region, double now_ns) {
  controller_.offer(direction, region, now_ns);
  const Walk walk = controller_.drain();
  double service_ns = config_.burst_ns * config_.share_of_channels(walk.bursts);
  if (now_ns < large_until_ns_ && large_direction_ != direction) {
    service_ns += (config_.timings.read_to_write_ns + config_.timings.write_to_read_ns) *
                  config_.share_of_channels(walk.channels);
  }
  return {service_ns, walk.bus_free_ns - now_ns, config_.row_hit_latency_ns(direction), walk.bursts,
          walk.activates};
}

TransferCost TransferTimer::charge_large(Direction direction, const Region& region, double now_ns) {
  TransferCost cost = remembered_.cost(direction, region);
  if (large_direction_.value_or(direction) != direction) {
    cost.service_ns += config_.turnaround_ns(direction);
  }
  large_direction_ = direction;
  large_until_ns_ =
      std::max(std::max(large_until_ns_, now_ns) + cost.service_ns, now_ns + cost.busy_ns);
  controller_.displace_rows(large_until_ns_);
  return cost;
}

}  // namespace vp_npu

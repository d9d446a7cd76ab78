#include "models/dram/timing/transfer_timer.hpp"

namespace vp_npu {
namespace {

// Beyond this, the state of the banks on arrival is a small part of a transfer's time.
constexpr std::int64_t kMostSmallGranules = 16;

}  // namespace

TransferCost TransferTimer::charge(Direction direction, const Region& region, double now_ns) {
  const Shape shape = region.shape.merged();
  const bool small =
      ceil_div(shape.run_bytes, kGranuleBytes) * shape.rows * shape.planes <= kMostSmallGranules;
  return small ? charge_small(direction, {region.address, shape}, now_ns)
               : charge_large(direction, region, now_ns);
}

// The banks already make small transfers wait for each other, so only bus time counts as service.
TransferCost TransferTimer::charge_small(Direction direction, const Region& region, double now_ns) {
  const Walk walk = controller_.walk(direction, region, now_ns);
  const double bus_ns = static_cast<double>(walk.bursts) * config_.burst_ns;
  return {bus_ns / static_cast<double>(config_.channels), walk.bus_free_ns - now_ns,
          config_.row_hit_latency_ns(direction), walk.bursts, walk.activates};
}

TransferCost TransferTimer::charge_large(Direction direction, const Region& region, double now_ns) {
  TransferCost cost = remembered_.cost(direction, region);
  if (large_direction_.value_or(direction) != direction) {
    cost.service_ns += config_.turnaround_ns(direction);
  }
  large_direction_ = direction;
  controller_.displace_rows(now_ns + cost.busy_ns);
  return cost;
}

}  // namespace vp_npu

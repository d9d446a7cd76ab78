#include "models/dram/timing/remembered_walks.hpp"

#include <algorithm>
#include <cmath>

#include "models/dram/timing/controller.hpp"

namespace vp_npu {
namespace {

// Bounds host memory. A cost depends on its key alone, so forgetting changes no result.
constexpr std::size_t kMostRemembered = 1 << 15;

// The start of `shape`: whole planes if one fits in `granules`, else whole runs if one fits.
Shape sample_of(Shape shape, std::int64_t granules) {
  shape.run_bytes = std::min(shape.run_bytes, granules * kGranuleBytes);
  const std::int64_t runs = granules / ceil_div(shape.run_bytes, kGranuleBytes);
  shape.rows = std::min(shape.rows, runs);
  shape.planes = std::min(shape.planes, runs / shape.rows);
  return shape;
}

TransferCost scaled(const TransferCost& cost, double factor) {
  return {factor * cost.service_ns, factor * cost.busy_ns, cost.latency_ns,
          std::llround(factor * static_cast<double>(cost.bursts)),
          std::llround(factor * static_cast<double>(cost.activates))};
}

}  // namespace

std::size_t RememberedWalks::Hash::operator()(const Key& key) const noexcept {
  constexpr std::uint64_t kMultiplier = 0x9E3779B97F4A7C15;
  const Shape& shape = key.shape;
  std::uint64_t hash = key.offset * 2 + static_cast<std::uint64_t>(key.direction);
  for (const std::uint64_t field :
       {shape.run_bytes, shape.rows, shape.row_pitch, shape.planes, shape.plane_pitch}) {
    hash = hash * kMultiplier + field;
  }
  return hash;
}

TransferCost RememberedWalks::cost(Direction direction, const Region& region) {
  const Key key{direction, region.address % kGranuleBytes, region.shape.merged()};
  if (const auto found = costs_.find(key); found != costs_.end()) return found->second;
  if (costs_.size() >= kMostRemembered) costs_.clear();

  // Long transfers that start alike share one walk.
  const Key sample{direction, key.offset, sample_of(key.shape, sample_granules_)};
  const auto [entry, is_new] = costs_.try_emplace(sample);
  if (is_new) entry->second = walk(sample);
  const TransferCost whole = scaled(entry->second, static_cast<double>(key.shape.bytes()) /
                                                       static_cast<double>(sample.shape.bytes()));
  costs_.try_emplace(key, whole);
  return whole;
}

TransferCost RememberedWalks::walk(const Key& key) const {
  Controller controller(config_);
  controller.offer(key.direction, {key.offset, key.shape}, 0);
  const Walk walked = controller.drain();

  // Opening the first row is latency: it overlaps with other transfers.
  const double opening_ns = config_.timings.activate_to_access_ns;
  return {(walked.mean_bus_free_ns - opening_ns) * config_.share_of_channels(walked.channels),
          walked.bus_free_ns - opening_ns, config_.closed_bank_latency_ns(key.direction),
          walked.bursts, walked.activates};
}

}  // namespace vp_npu

#include "models/dram/timing/remembered_walks.hpp"

#include <algorithm>
#include <cmath>

#include "models/dram/timing/controller.hpp"

namespace vp_npu {
namespace {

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

inline RememberedWalks::Known& RememberedWalks::entry_for(const Key& key) {
  const Shape& shape = key.shape;
  return costs_[hash_of(key.direction, key.offset, shape.run_bytes, shape.rows, shape.row_pitch,
                        shape.planes, shape.plane_pitch)];
}

TransferCost RememberedWalks::cost(Direction direction, const Region& region) {
  const Key key{direction, region.address % kGranuleBytes, region.shape.merged()};
  const Known& known = entry_for(key);
  return known.key == key ? known.cost : remember(key);
}

[[gnu::noinline]] TransferCost RememberedWalks::remember(const Key& key) {
  const TransferCost cost = scale_sample(key);
  entry_for(key) = {key, cost};
  return cost;
}

// Long transfers that start alike share one walk.
TransferCost RememberedWalks::scale_sample(const Key& key) {
  const Key sample{key.direction, key.offset, sample_of(key.shape, sample_granules_)};
  Known& known = entry_for(sample);
  if (!(known.key == sample)) known = {sample, walk(sample)};
  return scaled(known.cost,
                static_cast<double>(key.shape.bytes()) / static_cast<double>(sample.shape.bytes()));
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

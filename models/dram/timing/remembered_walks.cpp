#include "models/dram/timing/remembered_walks.hpp"

#include <algorithm>
#include <cmath>

#include "models/dram/timing/controller.hpp"

namespace vp_npu {
namespace {

// Bounds host memory. A cost depends on its key alone, so forgetting changes no result.
constexpr std::size_t kMostRemembered = 4096;

// Enough to go round a channel's banks, within a limit on the host time of one walk.
constexpr std::int64_t kSampleGranulesPerChannel = 256;
constexpr std::int64_t kMostSampleGranules = 2048;

// The start of `shape`: whole planes if one fits in `granules`, else whole runs if one fits.
Shape sample_of(Shape shape, std::int64_t granules) {
  shape.run_bytes = std::min(shape.run_bytes, granules * kGranuleBytes);
  const std::int64_t runs = granules / ceil_div(shape.run_bytes, kGranuleBytes);
  shape.rows = std::min(shape.rows, runs);
  shape.planes = std::min(shape.planes, runs / shape.rows);
  return shape;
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
  if (costs_.size() == kMostRemembered) costs_.clear();
  return costs_[key] = walk(key);
}

TransferCost RememberedWalks::walk(const Key& key) const {
  const Shape sample = sample_of(
      key.shape, std::min(config_.channels * kSampleGranulesPerChannel, kMostSampleGranules));
  Controller controller(config_);
  const Walk walked = controller.walk(key.direction, {key.offset, sample}, 0);

  // Opening the first row is latency: it overlaps with other transfers, and is not scaled.
  const double opening_ns = config_.timings.activate_to_access_ns;
  double all_channels_ns = 0;
  for (const Channel& channel : controller.channels()) {
    all_channels_ns += std::max(channel.bus_free_ns() - opening_ns, 0.0);
  }
  const double scale = static_cast<double>(key.shape.bytes()) / static_cast<double>(sample.bytes());
  return {scale * all_channels_ns / static_cast<double>(config_.channels),
          scale * (walked.bus_free_ns - opening_ns), config_.closed_bank_latency_ns(key.direction),
          std::llround(scale * static_cast<double>(walked.bursts)),
          std::llround(scale * static_cast<double>(walked.activates))};
}

}  // namespace vp_npu

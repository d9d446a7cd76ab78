// Turns transfers into costs: small ones by a walk through the banks as they are, large ones by a
// remembered walk.
#pragma once

#include <optional>

#include "models/dram/timing/controller.hpp"
#include "models/dram/timing/remembered_walks.hpp"

namespace vp_npu {

// Enough to go round a channel's banks several times.
constexpr std::int64_t kSampleGranulesPerChannel = 256;

// For any other, the state of the banks on arrival is a small part of its time.
inline bool is_small_transfer(const Shape& merged) {
  constexpr std::int64_t kMostGranules = 16;
  return ceil_div(merged.run_bytes, kGranuleBytes) * merged.rows * merged.planes <= kMostGranules;
}

class TransferTimer {
 public:
  explicit TransferTimer(const DramConfig& config);

  // The region is not empty. `now_ns` is working time, and never goes back.
  TransferCost charge(Direction direction, const Region& region, double now_ns);

 private:
  TransferCost charge_small(Direction direction, const Region& region, double now_ns);
  TransferCost charge_large(Direction direction, const Region& region, double now_ns);

  DramConfig config_;
  Controller controller_;
  RememberedWalks remembered_;
  std::optional<Direction> large_direction_;  // of the last large transfer
  double large_until_ns_ = 0;                 // when all large transfers so far are served
};

}  // namespace vp_npu

// A list of transfers, offered in order as fast as the controller takes them. Small and large ones
// are costed as in a simulation, but a small one does not wait for the one before to end.
#pragma once

#include <optional>

#include "models/dram/timing/transfer_timer.hpp"

namespace vp_npu {

struct ReplayResult {
  double time_ns = 0;     // from closed banks to the end of the last data, refresh included
  double efficiency = 0;  // `bytes` over what the peak bandwidth moves in that time
  std::int64_t bytes = 0;
  std::int64_t bursts = 0;
  std::int64_t activates = 0;
};

class Replay {
 public:
  explicit Replay(const DramConfig& config);

  // The region is not empty.
  void offer(Direction direction, const Region& region);

  // After at least one transfer.
  ReplayResult finish();

 private:
  void drain();

  DramConfig config_;
  Controller controller_;
  RememberedWalks remembered_;
  ReplayResult result_;
  std::optional<Direction> direction_;  // of the last transfer
  bool has_queued_ = false;
  double bus_free_ns_ = 0;  // in working time, for all that is not queued
};

}  // namespace vp_npu

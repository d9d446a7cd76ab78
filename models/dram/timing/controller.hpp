// The timing walk: takes transfers through the channels granule by granule, in working time.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "models/dram/timing/channel.hpp"
#include "models/dram/timing/refresh_schedule.hpp"

namespace vp_npu {

struct Walk {
  double bus_free_ns = 0;  // of the slowest channel; the data ends a row hit's latency later
  std::int64_t bursts = 0;
  std::int64_t activates = 0;
};

class Controller {
 public:
  explicit Controller(const DramConfig& config);
  Controller(const Controller&) = delete;  // the channels refer to its configuration
  Controller& operator=(const Controller&) = delete;

  // Queues a transfer behind all earlier ones. Arrivals never go back in time.
  Walk walk(Direction direction, const Region& region, double arrival_ns);

  // Stands for traffic that is not walked, and that leaves other rows open.
  void displace_rows(double until_ns) {
    displaced_ = true;
    busy_until_ns_ = std::max(busy_until_ns_, until_ns);
  }

  const std::vector<Channel>& channels() const { return channels_; }

 private:
  void update_rows(double time_ns);

  DramConfig config_;
  AddressMap map_;
  RefreshSchedule refresh_;
  std::vector<Channel> channels_;
  double busy_until_ns_ = 0;
  bool displaced_ = false;  // since the last walk
};

}  // namespace vp_npu

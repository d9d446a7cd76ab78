// The timing walk: takes transfers through the channels granule by granule, in working time.
#pragma once

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <vector>

#include "models/dram/timing/channel.hpp"
#include "models/dram/timing/refresh_schedule.hpp"

namespace vp_npu {

struct Walk {
  double bus_free_ns = 0;       // of the slowest channel; the data ends a row hit's latency later
  double mean_bus_free_ns = 0;  // of the channels that took part
  std::int64_t channels = 0;    // that took part
  std::int64_t bursts = 0;
  std::int64_t activates = 0;
};

class Controller {
 public:
  explicit Controller(const DramConfig& config);
  Controller(const Controller&) = delete;  // the channels refer to its configuration
  Controller& operator=(const Controller&) = delete;

  // Queues a transfer, which may overtake others that are queued. Arrivals never go back in time.
  void offer(Direction direction, const Region& region, double arrival_ns);

  // Serves what has been offered since the last call, which is not nothing.
  Walk drain();

  // Stands for traffic that is not walked, and that leaves other rows open.
  void displace_rows(double until_ns) {
    displaced_ = true;
    busy_until_ns_ = std::max(busy_until_ns_, until_ns);
  }

 private:
  void update_rows(double time_ns);

  DramConfig config_;
  AddressMap map_;
  RefreshSchedule refresh_;
  std::vector<Channel> channels_;
  std::bitset<kMostChannels> offered_channels_;
  std::int64_t offered_bursts_ = 0;
  double busy_until_ns_ = 0;
  bool displaced_ = false;  // since the last walk
};

}  // namespace vp_npu

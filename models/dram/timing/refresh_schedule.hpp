// Refresh by absolute time. It stops all channels at fixed intervals; what is left is working
// time, in which the rest of the DRAM's timing is counted.
#pragma once

#include <algorithm>
#include <cstdint>

#include "models/dram/timing/dram_config.hpp"

namespace vp_npu {

class RefreshSchedule {
 public:
  explicit RefreshSchedule(const DramConfig& config);

  // Each interval ends with its stall.
  double to_working_ns(double absolute_ns) const {
    const double intervals = whole(absolute_ns * intervals_per_absolute_ns_);
    return std::min(absolute_ns - intervals * stall_ns_, (intervals + 1) * working_ns_);
  }
  double to_absolute_ns(double working_ns) const {
    return working_ns + whole(working_ns * intervals_per_working_ns_) * stall_ns_;
  }

  double working_share() const { return working_ns_ * intervals_per_absolute_ns_; }

  // How often every bank has been refreshed, and so closed.
  std::int64_t rounds(double working_ns) const {
    return static_cast<std::int64_t>(working_ns * rounds_per_working_ns_);
  }

 private:
  // Times are never negative, and this is far cheaper than floor.
  static double whole(double value) {
    return static_cast<double>(static_cast<std::int64_t>(value));
  }

  double stall_ns_;    // of one interval
  double working_ns_;  // the rest of it
  double intervals_per_absolute_ns_;
  double intervals_per_working_ns_;
  double rounds_per_working_ns_;
};

}  // namespace vp_npu

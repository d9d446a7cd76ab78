// One channel under an open-page policy. The data bus serves requests in order; rows are opened as
// soon as their request is in the queue.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <vector>

#include "models/dram/timing/address_map.hpp"

namespace vp_npu {

class Channel {
 public:
  // Idle, with all banks closed. `config` outlives the channel.
  explicit Channel(const DramConfig& config);

  // Serves consecutive bursts of one granule, and returns how many rows it opened for them.
  int serve(Direction direction, const DramLocation& first, int bursts, double arrival_ns);

  // When the next read or write command can be issued.
  double bus_free_ns() const { return bus_free_ns_; }

  void close_rows();

  // Leaves each bank open on a row that no request wants.
  void displace_rows();

 private:
  static constexpr std::int64_t kClosed = -1;
  static constexpr std::int64_t kUnwantedRow = -2;
  static constexpr double kLongAgo = -std::numeric_limits<double>::infinity();

  // The times are the earliest for each command.
  struct Bank {
    std::int64_t row = kClosed;
    double access_ns = 0;
    double precharge_ns = 0;
  };

  void open(Bank& bank, std::int64_t row, double queued_ns);

  const DramConfig& config_;
  std::vector<Bank> banks_;
  std::vector<double> group_free_ns_;
  double bus_free_ns_ = kLongAgo;
  Direction direction_ = Direction::kRead;

  // Rings, indexed by the counts.
  std::array<double, 4> activate_ns_{kLongAgo, kLongAgo, kLongAgo, kLongAgo};
  std::array<double, kQueueBursts> queue_slot_free_ns_{};
  std::uint64_t activates_ = 0;
  std::uint64_t bursts_ = 0;
};

}  // namespace vp_npu

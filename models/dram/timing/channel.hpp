// One channel under an open-page policy. Each bank serves its row hits first, and among the banks
// the command that is ready first goes first (FR-FCFS).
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

  // Queues consecutive bursts of one granule, serving earlier ones as needed to make room. A masked
  // write is one burst.
  void offer(Direction direction, const DramLocation& first, int bursts, bool is_masked,
             double arrival_ns);

  // Serves all that is queued, and returns how many rows were opened since the last call.
  std::int64_t drain();

  // When the read or write command after the last one served can be issued.
  double bus_free_ns() const { return bus_free_ns_; }

  // These two need an empty queue. The second leaves each bank open on a row that nobody wants.
  void close_rows();
  void displace_rows();

 private:
  static constexpr std::int64_t kClosed = -1;
  static constexpr std::int64_t kUnwantedRow = -2;
  static constexpr double kLongAgo = -std::numeric_limits<double>::infinity();

  // Bursts that follow each other on the bus.
  struct Request {
    std::int64_t row;
    double queued_ns;
    std::uint64_t sequence;
    int bursts;
    Direction direction;
    bool is_masked;
  };

  // The times are the earliest for each command.
  struct Bank {
    std::int64_t row = kClosed;
    double access_ns = 0;
    double masked_write_ns = 0;
    double precharge_ns = 0;
    std::vector<Request> waiting;  // in the order of service
  };

  // Takes the request's `queued_ns` as its arrival, and numbers it.
  void enqueue(int bank_index, Request request);
  void issue_next_command();
  double access_ready_ns(int bank_index) const;
  double activate_ready_ns(const Bank& bank) const;
  void access(int bank_index, double time_ns);
  void activate(Bank& bank, double time_ns);
  void use_command_bus(double time_ns, double burst_times);

  const DramConfig& config_;
  int group_mask_;
  std::vector<Bank> banks_;  // the low bits of an index are the group
  std::vector<int> waiting_banks_;
  std::vector<double> group_free_ns_;
  double bus_free_ns_ = kLongAgo;
  double command_bus_free_ns_ = kLongAgo;
  Direction direction_ = Direction::kRead;

  // Rings of the latest commands' times, indexed by the counts.
  std::array<double, 4> activate_ns_{kLongAgo, kLongAgo, kLongAgo, kLongAgo};
  std::array<double, kQueueBursts> served_ns_{};
  std::uint64_t activates_ = 0;
  std::uint64_t reported_activates_ = 0;
  std::uint64_t offered_bursts_ = 0;
  std::uint64_t served_bursts_ = 0;
};

}  // namespace vp_npu

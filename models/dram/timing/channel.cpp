#include "models/dram/timing/channel.hpp"

#include <algorithm>

namespace vp_npu {

Channel::Channel(const DramConfig& config)
    : config_(config), banks_(config.geometry.banks()), group_free_ns_(config.geometry.groups()) {}

int Channel::serve(Direction direction, const DramLocation& first, int bursts, double arrival_ns) {
  const DramTimings& timings = config_.timings;
  const int group_bits = config_.geometry.group_bits;
  const int groups = config_.geometry.groups();
  const double burst_ns = config_.burst_ns;
  const double same_group_ns = static_cast<double>(timings.same_group_bursts) * burst_ns;
  const double recovery_ns = direction == Direction::kRead
                                 ? timings.read_to_precharge_ns
                                 : timings.write_to_precharge_ns + burst_ns;
  const std::uint64_t activates_before = activates_;
  if (direction != direction_) bus_free_ns_ += config_.turnaround_ns(direction);
  direction_ = direction;

  // Bursts rotate over the groups, so each of the first few leads all those of its bank.
  double start_ns = bus_free_ns_;
  for (int lead = 0; lead < std::min(bursts, groups); ++lead) {
    const int group = ((first.burst + lead) ^ first.group_hash) & (groups - 1);
    Bank& bank = banks_[first.bank * groups + group];
    const double queued_ns =
        std::max(arrival_ns, queue_slot_free_ns_[(bursts_ + lead) % kQueueBursts]);
    if (bank.row != first.row) open(bank, first.row, queued_ns);
    const double ready_ns = std::max({queued_ns, bank.access_ns, group_free_ns_[group]});
    if (lead == 0) start_ns = std::max(start_ns, ready_ns);

    // The bank's last burst waits for its turn on the bus, or else for the bank's own pace.
    const int followers = (bursts - 1 - lead) >> group_bits;
    const double last_ns = std::max(start_ns + (lead + followers * groups) * burst_ns,
                                    ready_ns + followers * same_group_ns);
    bank.precharge_ns = std::max(bank.precharge_ns, last_ns + recovery_ns);
    group_free_ns_[group] = last_ns + same_group_ns;
    bus_free_ns_ = std::max(bus_free_ns_, last_ns + burst_ns);
  }
  for (int left = bursts; left > 0; --left) {
    queue_slot_free_ns_[bursts_++ % kQueueBursts] = bus_free_ns_ - left * burst_ns;
  }
  return static_cast<int>(activates_ - activates_before);
}

void Channel::open(Bank& bank, std::int64_t row, double queued_ns) {
  const DramTimings& timings = config_.timings;
  const double closed_ns = bank.row == kClosed
                               ? queued_ns
                               : std::max(queued_ns, bank.precharge_ns) + timings.precharge_ns;
  const double previous_ns = activate_ns_[(activates_ - 1) % activate_ns_.size()];
  double& fourth_last_ns = activate_ns_[activates_++ % activate_ns_.size()];
  const double activate_ns = std::max({closed_ns, previous_ns + timings.activate_to_activate_ns,
                                       fourth_last_ns + timings.four_activate_window_ns});
  fourth_last_ns = activate_ns;
  bank = {row, activate_ns + timings.activate_to_access_ns,
          activate_ns + timings.activate_to_precharge_ns};
}

void Channel::close_rows() {
  for (Bank& bank : banks_) bank.row = kClosed;
}

void Channel::displace_rows() {
  for (Bank& bank : banks_) bank.row = kUnwantedRow;
}

}  // namespace vp_npu

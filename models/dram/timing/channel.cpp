#include "models/dram/timing/channel.hpp"

#include <algorithm>
#include <utility>

namespace vp_npu {

Channel::Channel(const DramConfig& config)
    : config_(config),
      group_mask_(config.geometry.groups() - 1),
      banks_(config.geometry.banks()),
      group_free_ns_(config.geometry.groups()) {}

void Channel::offer(Direction direction, const DramLocation& first, int bursts, bool is_masked,
                    double arrival_ns) {
  if (group_mask_ == 0) {
    enqueue(first.bank, {first.row, arrival_ns, 0, bursts, direction, is_masked});
    return;
  }
  for (int burst = first.burst; burst < first.burst + bursts; ++burst) {
    const int group = (burst ^ first.group_hash) & group_mask_;
    enqueue(first.bank << config_.geometry.group_bits | group,
            {first.row, arrival_ns, 0, 1, direction, is_masked});
  }
}

std::int64_t Channel::drain() {
  while (!waiting_banks_.empty()) issue_next_command();
  command_bus_free_ns_ = kLongAgo;  // later requests fit their activates between these commands
  return static_cast<std::int64_t>(activates_ - std::exchange(reported_activates_, activates_));
}

void Channel::close_rows() {
  for (Bank& bank : banks_) bank.row = kClosed;
}

void Channel::displace_rows() {
  for (Bank& bank : banks_) bank.row = kUnwantedRow;
}

void Channel::enqueue(int bank_index, Request request) {
  while (offered_bursts_ >= served_bursts_ + kQueueBursts) issue_next_command();
  request.queued_ns = std::max(request.queued_ns, served_ns_[offered_bursts_ % kQueueBursts]);
  request.sequence = offered_bursts_;

  // A request joins others of its row, or overtakes a miss that has not yet closed its row.
  Bank& bank = banks_[bank_index];
  std::vector<Request>& waiting = bank.waiting;
  const auto same_row = std::find_if(waiting.rbegin(), waiting.rend(), [&](const Request& other) {
    return other.row == request.row;
  });
  auto place = waiting.end();
  if (same_row != waiting.rend()) {
    place = same_row.base();
  } else if (waiting.empty()) {
    waiting_banks_.push_back(bank_index);
  } else if (request.row == bank.row && request.queued_ns <= bank.precharge_ns) {
    place = waiting.begin();
  }
  waiting.insert(place, request);
  offered_bursts_ += request.bursts;
}

void Channel::issue_next_command() {
  int chosen = 0;
  double chosen_ns = std::numeric_limits<double>::infinity();
  std::uint64_t chosen_sequence = 0;
  for (const int index : waiting_banks_) {
    const Bank& bank = banks_[index];
    const Request& request = bank.waiting.front();
    const double ready_ns =
        request.row == bank.row ? access_ready_ns(index) : activate_ready_ns(bank);
    if (ready_ns < chosen_ns || (ready_ns == chosen_ns && request.sequence < chosen_sequence)) {
      chosen = index;
      chosen_ns = ready_ns;
      chosen_sequence = request.sequence;
    }
  }
  Bank& bank = banks_[chosen];
  if (bank.waiting.front().row == bank.row) {
    access(chosen, chosen_ns);
  } else {
    activate(bank, chosen_ns);
  }
}

inline double Channel::access_ready_ns(int bank_index) const {
  const Bank& bank = banks_[bank_index];
  const Request& request = bank.waiting.front();
  const double turnaround_ns =
      request.direction == direction_ ? 0 : config_.turnaround_ns(request.direction);
  return std::max({request.queued_ns, bank.access_ns, group_free_ns_[bank_index & group_mask_],
                   bus_free_ns_ + turnaround_ns, request.is_masked ? bank.masked_write_ns : 0});
}

// The precharge, if one is needed, is taken to be issued as early as it can be.
inline double Channel::activate_ready_ns(const Bank& bank) const {
  const DramTimings& timings = config_.timings;
  const double queued_ns = bank.waiting.front().queued_ns;
  const double closed_ns = bank.row == kClosed
                               ? queued_ns
                               : std::max(queued_ns, bank.precharge_ns) + timings.precharge_ns;
  const double last_ns = activate_ns_[(activates_ - 1) % activate_ns_.size()];
  const double fourth_last_ns = activate_ns_[activates_ % activate_ns_.size()];
  return std::max({closed_ns, command_bus_free_ns_, last_ns + timings.activate_to_activate_ns,
                   fourth_last_ns + timings.four_activate_window_ns});
}

void Channel::access(int bank_index, double time_ns) {
  const DramTimings& timings = config_.timings;
  const double burst_ns = config_.burst_ns;
  Bank& bank = banks_[bank_index];
  const Request request = bank.waiting.front();
  bank.waiting.erase(bank.waiting.begin());
  if (bank.waiting.empty()) {
    *std::find(waiting_banks_.begin(), waiting_banks_.end(), bank_index) = waiting_banks_.back();
    waiting_banks_.pop_back();
  }

  for (int burst = 0; burst < request.bursts; ++burst) {
    served_ns_[served_bursts_++ % kQueueBursts] = time_ns + burst * burst_ns;
  }
  const double last_ns = time_ns + (request.bursts - 1) * burst_ns;
  const double recovery_ns = request.direction == Direction::kRead
                                 ? timings.read_to_precharge_ns
                                 : timings.write_to_precharge_ns + burst_ns;
  bank.precharge_ns = std::max(bank.precharge_ns, last_ns + recovery_ns);
  if (request.direction == Direction::kWrite)
    bank.masked_write_ns = last_ns + timings.masked_write_bursts * burst_ns;
  group_free_ns_[bank_index & group_mask_] = last_ns + timings.same_group_bursts * burst_ns;
  bus_free_ns_ = last_ns + burst_ns;
  direction_ = request.direction;
  use_command_bus(time_ns, request.bursts * timings.access_command_bursts);
}

void Channel::activate(Bank& bank, double time_ns) {
  activate_ns_[activates_++ % activate_ns_.size()] = time_ns;
  bank.row = bank.waiting.front().row;
  bank.access_ns = time_ns + config_.timings.activate_to_access_ns;
  bank.precharge_ns = time_ns + config_.timings.activate_to_precharge_ns;
  use_command_bus(time_ns, config_.timings.activate_command_bursts);
}

// Reads and writes have priority, so only activates wait for the work that adds up here.
void Channel::use_command_bus(double time_ns, double burst_times) {
  command_bus_free_ns_ = std::max(command_bus_free_ns_, time_ns) + burst_times * config_.burst_ns;
}

}  // namespace vp_npu

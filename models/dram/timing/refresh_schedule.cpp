#include "models/dram/timing/refresh_schedule.hpp"

namespace vp_npu {
namespace {

// From a stream's last burst before the refresh to its first one after.
double all_bank_stall_ns(const DramConfig& config) {
  const DramTimings& timings = config.timings;
  return std::max(timings.read_to_precharge_ns - config.burst_ns, 0.0) + timings.precharge_all_ns +
         timings.all_bank_refresh_ns + timings.activate_to_access_ns;
}

// The mean. A stream uses one bank of each group, so only some refreshes meet it, and then the
// queue has work for part of the time. Where banks take turns, every refresh meets it, but the
// queue holds only the blocked bank's share of the stream.
double per_bank_stall_ns(const DramConfig& config) {
  const DramTimings& timings = config.timings;
  const double blocked_ns =
      timings.precharge_ns + timings.per_bank_refresh_ns + timings.activate_to_access_ns;
  const double share = static_cast<double>(config.geometry.groups()) / config.geometry.banks();
  const double queued_ns = kQueueBursts * config.burst_ns;
  return config.mapping == AddressMapping::kRowColumnBank
             ? std::max(blocked_ns - queued_ns / share, 0.0)
             : std::max(blocked_ns - queued_ns, 0.0) * share;
}

}  // namespace

RefreshSchedule::RefreshSchedule(const DramConfig& config) {
  // LPDDR4 refreshes its 8 banks one by one, and LPDDR5 its 16 in pairs.
  constexpr double kPerBankRefreshesPerRound = 8;
  const bool all_bank = config.refresh == RefreshMode::kAllBank;
  const double intervals_per_round = all_bank ? 1 : kPerBankRefreshesPerRound;
  const double interval_ns = config.timings.refresh_interval_ns / intervals_per_round;
  stall_ns_ = all_bank ? all_bank_stall_ns(config) : per_bank_stall_ns(config);
  working_ns_ = interval_ns - stall_ns_;
  intervals_per_absolute_ns_ = 1 / interval_ns;
  intervals_per_working_ns_ = 1 / working_ns_;
  rounds_per_working_ns_ = intervals_per_working_ns_ / intervals_per_round;
}

}  // namespace vp_npu

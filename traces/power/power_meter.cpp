#include "traces/power/power_meter.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace vp_npu {
namespace {

// A span lasts a hundredth of the time so far, and at most a hundredth of the peak's window.
constexpr Picoseconds kShortestSpan = 1'000'000;
constexpr Picoseconds kSpansSoFar = 100;
constexpr auto kLongestSpan = static_cast<Picoseconds>(kPowerWindowNs * 1e3 / 100);

double to_ns(Picoseconds time) {
  return static_cast<double>(time) / 1e3;
}

}  // namespace

void PowerMeter::Growth::find(const Probe& probe, const std::vector<const char*>& names) {
  for (const char* name : names) {
    if (const auto found = probe.counters().find(name); found != probe.counters().end())
      counters.push_back(&found->second);
  }
  taken = since_taken();
}

std::int64_t PowerMeter::Growth::since_taken() const {
  std::int64_t sum = 0;
  for (const std::int64_t* counter : counters) sum += *counter;
  return sum - taken;
}

PowerMeter::PowerMeter(const Probe& probe, const Hardware& hardware) : probe_(probe) {
  const auto points = static_cast<std::int64_t>(operating_points(hardware).size());
  for (std::int64_t point = 0; point < points; ++point)
    prices_by_point_.push_back(energy_prices(hardware, point));
  prices_ = prices_by_point_.front();
}

void PowerMeter::launch_started(int engines, Picoseconds time) {
  running_since_.assign(engines, kIdle);
  if (!first_launch_) {
    first_launch_ = current_.start = time;
    activates_.find(probe_, {"dram.activates"});
    other_bytes_.find(probe_, {"command_processor.fetched_bytes", "helpers.dram_bytes",
                               "traffic.read_bytes", "traffic.write_bytes"});
  }
  end_span(time);
  run_.between_launches_pj += std::exchange(unclaimed_, {}).total();
  if (!std::exchange(has_restarted_, false)) return;
  run_ = {};
  peak_ = PeakWindow();
}

Energy PowerMeter::launch_finished(Picoseconds time) {
  std::fill(running_since_.begin(), running_since_.end(),
            kIdle);  // a fault may have cut some short
  end_span(time);
  run_.time = std::llround(peak_.elapsed_ns() * 1e3);
  run_.peak_mw = peak_.peak_mw();
  run_.peak_end = std::llround(peak_.peak_end_ns() * 1e3);
  return std::exchange(unclaimed_, {});
}

void PowerMeter::set_point(std::int64_t point, Picoseconds time) {
  if (first_launch_) end_span(time);
  prices_ = prices_by_point_[point];
}

double PowerMeter::energy_pj(Picoseconds time) const {
  return before_current_pj_ + current_.npu_pj + current_.dram_pj + unclaimed_until(time).total();
}

void PowerMeter::restart() {
  has_restarted_ = true;
  run_ = {};
}

Energy PowerMeter::unclaimed_until(Picoseconds time) const {
  Energy energy;
  energy.npu_static = prices_.npu_static_mw * to_ns(time - current_.start);
  energy.dram_background = prices_.dram_background_mw * to_ns(time - current_.start);
  energy.dram_activate = prices_.activate_pj * static_cast<double>(activates_.since_taken());
  energy.dram_transfer = prices_.dram_byte_pj * static_cast<double>(other_bytes_.since_taken());
  return energy;
}

void PowerMeter::end_span(Picoseconds time) {
  const Energy unclaimed = unclaimed_until(time);
  activates_.taken += activates_.since_taken();
  other_bytes_.taken += other_bytes_.since_taken();
  unclaimed_.add(unclaimed);
  current_.end = time;
  current_.npu_pj += unclaimed.npu();
  current_.dram_pj += unclaimed.dram();
  before_current_pj_ += current_.npu_pj + current_.dram_pj;
  ended_.push_back(std::exchange(current_, {time}));
  due_ = time + std::clamp((time - first_launch_.value_or(time)) / kSpansSoFar, kShortestSpan,
                           kLongestSpan);
  report_complete_spans();
  probe_.emit(&Listener::power_span_began, time);
}

void PowerMeter::share_out(const PowerSpan& command) {
  const auto add = [&](PowerSpan& span, Picoseconds span_end) {
    const double share = static_cast<double>(span_end - std::max(command.start, span.start)) /
                         static_cast<double>(command.end - command.start);
    span.npu_pj += share * command.npu_pj;
    span.dram_pj += share * command.dram_pj;
    return share * (command.npu_pj + command.dram_pj);
  };
  for (auto span = ended_.rbegin(); span != ended_.rend() && span->end > command.start; ++span)
    before_current_pj_ += add(*span, span->end);
  add(current_, command.end);
}

void PowerMeter::report_complete_spans() {
  Picoseconds oldest = kIdle;
  for (const Picoseconds since : running_since_) oldest = std::min(oldest, since);
  for (; !ended_.empty() && ended_.front().end <= oldest; ended_.pop_front()) {
    const PowerSpan& span = ended_.front();
    peak_.add(to_ns(span.end - span.start), span.npu_pj + span.dram_pj);
    probe_.emit(&Listener::power_span_measured, span);
  }
}

}  // namespace vp_npu

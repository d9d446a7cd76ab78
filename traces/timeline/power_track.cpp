#include "traces/timeline/power_track.hpp"

#include <algorithm>
#include <cmath>

namespace vp_npu {
namespace {

// For each of `readings_so_far_`, a run of minutes has about ten readings of 400 bytes.
constexpr std::int64_t kBudgetPerReading = 16'000;

}  // namespace

PowerTrack::PowerTrack(TraceOutput& output, std::int64_t budget_bytes)
    : output_(output),
      readings_so_far_(std::max<std::int64_t>(budget_bytes / kBudgetPerReading, 1)) {
  const GaugeGroup group{"power", output.perfetto().add_group("power")};
  gauges_ = {output.add_gauge(group, "npu", "power_mw"),
             output.add_gauge(group, "dram", "power_mw"),
             output.add_gauge(group, "total", "power_mw")};
}

void PowerTrack::span_began(Picoseconds time) {
  if (readings_.empty()) {
    first_ = time;
  } else {
    PowerSpan& last = readings_.back().sum;
    if (time - last.start <= (time - first_) / (readings_so_far_ + 1)) return;
    last.end = time;
  }
  Reading& reading = readings_.emplace_back(Reading{{time}, {}});
  for (std::size_t gauge = 0; gauge < gauges_.size(); ++gauge)
    reading.open[gauge] = output_.leave_open(gauges_[gauge], time);
}

void PowerTrack::span_measured(const PowerSpan& span) {
  if (readings_.empty()) return;
  while (readings_.size() > 1 && readings_.front().sum.end < span.end) write_oldest();
  readings_.front().sum.npu_pj += span.npu_pj;
  readings_.front().sum.dram_pj += span.dram_pj;
}

void PowerTrack::finish(Picoseconds time) {
  if (readings_.empty()) return;
  readings_.back().sum.end = time;
  while (!readings_.empty()) write_oldest();
  for (const Gauge gauge : gauges_) output_.set(gauge, time, std::nullopt);
}

void PowerTrack::write_oldest() {
  const auto& [sum, open] = readings_.front();
  const double time_ns = static_cast<double>(std::max<Picoseconds>(sum.end - sum.start, 1)) / 1e3;
  output_.fill_in(open[0], std::llround(sum.npu_pj / time_ns));
  output_.fill_in(open[1], std::llround(sum.dram_pj / time_ns));
  output_.fill_in(open[2], std::llround((sum.npu_pj + sum.dram_pj) / time_ns));
  readings_.pop_front();
}

}  // namespace vp_npu

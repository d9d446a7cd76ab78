#include "traces/timeline/load_meter.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace vp_npu {

LoadMeter::LoadMeter(TraceOutput& output, const GaugeGroup& group, const EngineLayout& layout)
    : output_(output), engines_(layout.size()), running_since_(engines_, kIdle) {
  current_.busy.resize(engines_);
  for (int engine = 0; engine < engines_; ++engine) {
    const std::string name =
        layout.signal_prefix(engine / layout.queues) + queue_name(engine % layout.queues);
    gauges_.push_back(output_.add_gauge(group, name, "busy_percent"));
  }
  gauges_.push_back(output_.add_gauge(group, "dram", "read_mb_per_s"));
  gauges_.push_back(output_.add_gauge(group, "dram", "write_mb_per_s"));
  gauges_.push_back(output_.add_gauge(group, "sram", "conflict_cycles_per_ms"));
}

void LoadMeter::stop_commands(Picoseconds time) {
  for (int engine = 0; engine < engines_; ++engine) {
    if (running_since_[engine] != kIdle) command_finished(engine, time, {});
  }
}

void LoadMeter::begin_span(Picoseconds time) {
  if (time == current_.start && !current_.readings.empty()) return;
  end_span(time);
  for (const Gauge gauge : gauges_) current_.readings.push_back(output_.leave_open(gauge, time));
}

void LoadMeter::finish(Picoseconds time) {
  stop_commands(time);
  end_span(time);
  for (const Gauge gauge : gauges_) output_.set(gauge, time, std::nullopt);
}

void LoadMeter::end_span(Picoseconds time) {
  current_.end = time;
  if (!current_.readings.empty()) ended_.push_back(std::move(current_));
  current_ = {time, 0, std::vector<Picoseconds>(engines_)};
  write_complete_spans();
}

[[gnu::noinline]] void LoadMeter::share_out(int engine, Picoseconds start, Picoseconds end,
                                            const Work& work) {
  const auto add = [&](Span& span, Picoseconds span_end) {
    const Picoseconds overlap = span_end - std::max(start, span.start);
    if (overlap <= 0) return;
    span.add(engine, overlap, work,
             static_cast<double>(overlap) / static_cast<double>(end - start));
  };
  for (auto span = ended_.rbegin(); span != ended_.rend() && span->end > start; ++span) {
    add(*span, span->end);
  }
  add(current_, end);
  write_complete_spans();
}

void LoadMeter::write_complete_spans() {
  Picoseconds oldest = kIdle;
  for (const Picoseconds since : running_since_) oldest = std::min(oldest, since);
  for (; !ended_.empty() && ended_.front().end <= oldest; ended_.pop_front()) write(ended_.front());
}

void LoadMeter::write(const Span& span) {
  const Picoseconds duration = std::max<Picoseconds>(span.end - span.start, 1);
  auto reading = span.readings.begin();
  for (int engine = 0; engine < engines_; ++engine) {
    output_.fill_in(*reading++, std::llround(100 * to_ms(span.busy[engine]) / to_ms(duration)));
  }
  output_.fill_in(*reading++, megabytes_per_second(span.read_bytes, duration));
  output_.fill_in(*reading++, megabytes_per_second(span.write_bytes, duration));
  output_.fill_in(*reading, std::llround(span.conflict_cycles / to_ms(duration)));
}

}  // namespace vp_npu

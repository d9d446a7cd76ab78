#include "traces/timeline/trace_output.hpp"

#include <cmath>

namespace vp_npu {

TraceOutput::TraceOutput(const std::filesystem::path& vcd, const std::filesystem::path& perfetto)
    : vcd_file_(vcd), perfetto_file_(perfetto), vcd_(vcd_file_), perfetto_(perfetto_file_) {}

Gauge TraceOutput::add_gauge(const GaugeGroup& group, const std::string& subject,
                             const std::string& quantity, VcdWriter::Kind kind) {
  return {vcd_.declare(group.vcd_scope, subject + "_" + quantity, kind),
          perfetto_.add_counter(group.perfetto_group, subject, quantity)};
}

void TraceOutput::set(Gauge gauge, Picoseconds time, std::optional<std::int64_t> value) {
  vcd_.set(gauge.signal, time, value);
  perfetto_.set(gauge.counter, time, value.value_or(0));
}

OpenReading TraceOutput::leave_open(Gauge gauge, Picoseconds time) {
  return {gauge, time, vcd_.leave_open(gauge.signal, time)};
}

void TraceOutput::fill_in(const OpenReading& reading, std::int64_t value) {
  vcd_.fill_in(reading.place, value);
  perfetto_.set(reading.gauge.counter, reading.time, value);
}

void TraceOutput::flush() {
  vcd_file_.flush();
  perfetto_file_.flush();
}

void TraceOutput::check() const {
  vcd_file_.check();
  perfetto_file_.check();
}

void TraceOutput::finish(Picoseconds time) {
  vcd_.finish(time);
  perfetto_.finish();
  vcd_file_.close();
  perfetto_file_.close();
  check();
}

std::int64_t megabytes_per_second(double bytes, Picoseconds duration) {
  return duration > 0 ? std::llround(bytes * 1e6 / static_cast<double>(duration)) : 0;
}

}  // namespace vp_npu

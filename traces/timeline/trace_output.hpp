// Both trace files, and the numbers that go into both.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "traces/timeline/perfetto_writer.hpp"
#include "traces/timeline/trace_file.hpp"
#include "traces/timeline/vcd_writer.hpp"

namespace vp_npu {

// A number that changes with time: a signal in the VCD, and a counter in Perfetto.
struct Gauge {
  VcdWriter::Signal signal = 0;
  PerfettoWriter::Counter counter = 0;
};

// A gauge's value from `time` on, which is known only later, as an average is.
struct OpenReading {
  Gauge gauge;
  Picoseconds time = 0;
  std::int64_t place = 0;
};

// Where gauges appear in the viewers' lists.
struct GaugeGroup {
  std::string vcd_scope;
  PerfettoWriter::Group perfetto_group;
};

class TraceOutput {
 public:
  TraceOutput(const std::filesystem::path& vcd, const std::filesystem::path& perfetto);

  VcdWriter& vcd() { return vcd_; }
  PerfettoWriter& perfetto() { return perfetto_; }

  bool is_open() const { return vcd_file_.is_open() || perfetto_file_.is_open(); }

  // What `write` adds to the files counts as the window's, and is returned. All else is overview.
  template <class Write>
  std::int64_t write_for_window(Write&& write) {
    const std::int64_t before = size_bytes();
    write();
    window_bytes_ += size_bytes() - before;
    return size_bytes() - before;
  }
  std::int64_t overview_bytes() const { return size_bytes() - window_bytes_; }

  Gauge add_gauge(const GaugeGroup& group, const std::string& subject, const std::string& quantity,
                  VcdWriter::Kind kind = VcdWriter::Kind::kInteger);

  // No value means "not traced here". Perfetto has no way to say that, and shows 0.
  void set(Gauge gauge, Picoseconds time, std::optional<std::int64_t> value);

  // A gauge's readings must be filled in in order, and before it is next `set`.
  OpenReading leave_open(Gauge gauge, Picoseconds time);
  void fill_in(const OpenReading& reading, std::int64_t value);

  void flush();
  void check() const;             // throws OutputError if a write failed
  void finish(Picoseconds time);  // likewise

 private:
  std::int64_t size_bytes() const { return vcd_file_.size() + perfetto_file_.size(); }

  TraceFile vcd_file_;
  TraceFile perfetto_file_;
  VcdWriter vcd_;
  PerfettoWriter perfetto_;
  std::int64_t window_bytes_ = 0;
};

// Rounded; 0 if no time passed.
std::int64_t megabytes_per_second(double bytes, Picoseconds duration);

}  // namespace vp_npu

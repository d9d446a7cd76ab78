// The JSON trace event format, which Perfetto reads. Times are rounded down to nanoseconds.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/arch/units.hpp"
#include "traces/timeline/trace_file.hpp"

namespace vp_npu {

// Tracks are independent of each other in time. Within one, times must not go back.
class PerfettoWriter {
 public:
  using Group = int;
  using Counter = std::size_t;

  struct Track {
    Group group = 0;
    int id = 0;
  };

  explicit PerfettoWriter(TraceFile& file);

  Group add_group(std::string_view name);
  Track add_track(Group group, std::string_view name);
  // Perfetto calls it "`subject` `quantity`".
  Counter add_counter(Group group, std::string_view subject, std::string_view quantity);

  // `arguments` are the members of a JSON object, without the braces.
  void slice(Track track, std::string_view name, Picoseconds start, Picoseconds end,
             std::string_view arguments = {});
  // Only the last value at each time is written, and only if it is new.
  void set(Counter counter, Picoseconds time, std::int64_t value);

  void finish();

 private:
  struct CounterState {
    std::string opening;  // of each event, up to the value
    std::int64_t time_ns = 0;
    std::optional<std::int64_t> value, written;
  };

  void write(std::string_view event);
  void write_change(CounterState& counter);

  TraceFile& file_;
  const char* separator_ = "\n";
  int last_id_ = 0;  // of groups and tracks, which the format knows as processes and threads
  std::vector<CounterState> counters_;
};

}  // namespace vp_npu

// Averages the engines' busy time, the DRAM traffic and the bank conflicts over spans of the run.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "models/probe/listener.hpp"
#include "traces/timeline/engine_layout.hpp"
#include "traces/timeline/trace_output.hpp"

namespace vp_npu {

// A command that crosses from one span into another counts in each by its time there. So a span's
// averages are written only when the commands that ran at its end have finished.
class LoadMeter {
 public:
  LoadMeter(TraceOutput& output, const GaugeGroup& group, const EngineLayout& layout);

  void command_started(int engine, Picoseconds time) { running_since_[engine] = time; }

  void command_finished(int engine, Picoseconds end, const Work& work) {
    const Picoseconds start = running_since_[engine];
    running_since_[engine] = kIdle;
    if (start < current_.start) return share_out(engine, start, end, work);
    current_.add(engine, end - start, work, 1);
  }

  // Ends the commands that a fault cut short.
  void stop_commands(Picoseconds time);

  void begin_span(Picoseconds time);
  void finish(Picoseconds time);

 private:
  static constexpr Picoseconds kIdle = INT64_MAX;

  struct Span {
    Picoseconds start = 0;
    Picoseconds end = 0;
    std::vector<Picoseconds> busy;  // by engine
    double read_bytes = 0;
    double write_bytes = 0;
    double conflict_cycles = 0;
    std::vector<OpenReading> readings;  // in the order of `gauges_`; none before the first span

    void add(int engine, Picoseconds time, const Work& work, double share) {
      busy[engine] += time;
      read_bytes += share * static_cast<double>(work.dram_read_bytes);
      write_bytes += share * static_cast<double>(work.dram_write_bytes);
      conflict_cycles += share * static_cast<double>(work.sram_conflict_cycles);
    }
  };

  void end_span(Picoseconds time);
  void share_out(int engine, Picoseconds start, Picoseconds end, const Work& work);
  void write_complete_spans();
  void write(const Span& span);

  TraceOutput& output_;
  int engines_;
  std::vector<Gauge> gauges_;
  std::vector<Picoseconds> running_since_;
  Span current_;
  std::deque<Span> ended_;  // not yet written
};

}  // namespace vp_npu

// Averages the engines' busy time, the DRAM traffic and the bank conflicts over spans of the run.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

#include "models/probe/listener.hpp"
#include "traces/timeline/trace_output.hpp"

namespace vp_npu {

// A command that crosses from one span into another counts in each by its time there. So a span's
// averages are written only when the commands that ran at its end have finished.
class LoadMeter {
 public:
  LoadMeter(TraceOutput& output, const GaugeGroup& group, int queues);

  void command_started(QueueId queue, Picoseconds time) { running_since_[queue] = time; }

  void command_finished(QueueId queue, Picoseconds end, const Work& work) {
    const Picoseconds start = running_since_[queue];
    running_since_[queue] = kIdle;
    if (start < current_.start) return share_out(queue, start, end, work);
    current_.add(queue, end - start, work, 1);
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
    std::array<Picoseconds, kMaxQueues> busy{};
    double read_bytes = 0;
    double write_bytes = 0;
    double conflict_cycles = 0;
    std::vector<OpenReading> readings;  // in the order of `gauges_`; none before the first span

    void add(QueueId queue, Picoseconds time, const Work& work, double share) {
      busy[queue] += time;
      read_bytes += share * static_cast<double>(work.dram_read_bytes);
      write_bytes += share * static_cast<double>(work.dram_write_bytes);
      conflict_cycles += share * static_cast<double>(work.sram_conflict_cycles);
    }
  };

  void end_span(Picoseconds time);
  void share_out(QueueId queue, Picoseconds start, Picoseconds end, const Work& work);
  void write_complete_spans();
  void write(const Span& span);

  TraceOutput& output_;
  int queues_;
  std::vector<Gauge> gauges_;
  std::array<Picoseconds, kMaxQueues> running_since_;
  Span current_;
  std::deque<Span> ended_;  // not yet written
};

}  // namespace vp_npu

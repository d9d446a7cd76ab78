// Power over time. It joins the meter's spans into readings that grow with the run, so that a long
// one has only some thousands.
#pragma once

#include <array>
#include <deque>

#include "models/probe/listener.hpp"
#include "traces/timeline/trace_output.hpp"

namespace vp_npu {

class PowerTrack {
 public:
  // It takes about a quarter of `budget_bytes`.
  PowerTrack(TraceOutput& output, std::int64_t budget_bytes);

  void span_began(Picoseconds time);
  void span_measured(const PowerSpan& span);
  void finish(Picoseconds time);

 private:
  struct Reading {
    PowerSpan sum;                    // `end` is known once the next has begun
    std::array<OpenReading, 3> open;  // as `gauges_`
  };

  void write_oldest();

  TraceOutput& output_;
  std::int64_t readings_so_far_;  // one lasts that share of the time so far
  std::array<Gauge, 3> gauges_;   // the NPU, the DRAM and both
  Picoseconds first_ = 0;
  std::deque<Reading> readings_;  // not yet written
};

}  // namespace vp_npu

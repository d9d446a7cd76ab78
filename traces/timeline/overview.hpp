// The whole run as spans of one phase, step and layer, each with its average load.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "models/probe/listener.hpp"
#include "traces/timeline/load_meter.hpp"
#include "traces/timeline/resolution.hpp"
#include "traces/timeline/trace_output.hpp"
#include "traces/timeline/trace_window.hpp"

namespace vp_npu {

class Overview {
 public:
  Overview(TraceOutput& output, const EngineLayout& layout, std::int64_t budget_bytes);

  void launch_started(const std::string& phase, Picoseconds time);
  void launch_finished(bool faulted, Picoseconds time);
  void core_drained() { drained_ = true; }

  // The run is where the newest command to reach core 0's MAC array or vector unit is, because the
  // DMA engines work ahead. Only after a drain does any command tell that a step has begun.
  void command_started(const Execution& execution) {
    const Command& command = *execution.command;
    const QueueId queue = command.instruction->queue;
    meter_.command_started(layout_.index_of(execution), execution.start);
    if (execution.core != 0) return;
    if (queue < kFirstDmaQueue && command.opcode() != Opcode::kSync) {
      if (command.sequence < leader_) return;
      leader_ = command.sequence;
      drained_ = false;
      follow(command.scope, execution.start);
    } else if (drained_) {
      drained_ = false;
      if (command.scope.step != scope_.step) follow({command.scope.step}, execution.start);
    }
  }

  void command_finished(const Execution& execution) {
    meter_.command_finished(layout_.index_of(execution), execution.end, execution.work);
  }

  // Whether a token or an interrupt still fits the overview's budget.
  bool has_room_for_mark(Picoseconds time);
  void mark_token(std::uint32_t token, Picoseconds time);
  void mark_interrupt(std::optional<bool> level, Picoseconds time);

  void finish(Picoseconds time);
  std::string describe() const { return resolution_.describe(); }

 private:
  // One row of slices that follow each other.
  struct Lane {
    VcdWriter::Signal signal;
    PerfettoWriter::Track track;
    std::optional<Picoseconds> open_since;
    IndexRange indices{};  // those in the open slice
  };

  void follow(const Scope& scope, Picoseconds time) {
    if (scope.step != scope_.step || scope.layer != scope_.layer) change_scope(scope, time);
  }
  void change_scope(const Scope& scope, Picoseconds time);
  bool join_group(std::int64_t step);

  Lane add_lane(const std::string& name, VcdWriter::Kind kind);
  void open(Lane& lane, std::int64_t index, Picoseconds time);
  void close(Lane& lane, const std::string& name, Picoseconds time);
  void close_layer(Picoseconds time);
  void close_step(Picoseconds time);
  void close_phase(Picoseconds time);

  void begin_span(Picoseconds time);

  TraceOutput& output_;
  EngineLayout layout_;
  Resolution resolution_;
  PerfettoWriter::Group group_;
  Lane phases_, steps_, layers_;
  PerfettoWriter::Track tokens_;
  Gauge interrupt_;
  LoadMeter meter_;

  std::string phase_;
  bool faulted_ = false;
  Scope scope_;
  std::uint64_t leader_ = 0;  // the sequence of the command that gave `scope_`
  bool drained_ = true;
  std::int64_t grouped_steps_ = 0;
};

}  // namespace vp_npu

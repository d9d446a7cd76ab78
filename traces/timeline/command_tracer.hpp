// One core's commands within the window, engine by engine.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "models/probe/listener.hpp"
#include "traces/timeline/engine_layout.hpp"
#include "traces/timeline/trace_output.hpp"

namespace vp_npu {

class CommandTracer {
 public:
  CommandTracer(TraceOutput& output, const EngineLayout& layout, int core);

  // Whether the engine's latest command was traced, and whether that of any engine was.
  bool shows(QueueId queue) const { return shown_[queue]; }
  bool shows_any() const;

  void start(const Execution& execution, const SequencerState& state, const Launch& launch);
  void finish(const Execution& execution, const SequencerState& state);

  // The engine goes on to something that is not traced, so its signals no longer hold.
  bool must_hide(QueueId queue) const {
    return shown_[queue] || (sequencer_shown_ && running_ == 0);
  }
  void hide(QueueId queue, Picoseconds time);
  // The same for all engines. Commands that a fault cut short end here.
  void hide_all(Picoseconds time);

 private:
  struct Running {
    std::string name;
    std::string arguments;  // those known at the start
    OpenReading conflicts;
    std::optional<OpenReading> traffic;
  };

  struct Engine {
    PerfettoWriter::Track track;
    VcdWriter::Signal busy, operator_name, opcode;
    Gauge queue_depth, conflicts;
    std::optional<Gauge> traffic;  // DMA engines only
    std::optional<Running> running;
  };

  void end_command(Engine& engine, Picoseconds time, const Work& work);
  void show_rest(const Engine& engine, Picoseconds time, std::optional<std::int64_t> value);
  void show_sequencer(const SequencerState* state, Picoseconds time);

  TraceOutput& output_;
  Gauge program_counter_;
  std::vector<Engine> engines_;
  std::array<bool, kMaxQueues> shown_{};
  bool sequencer_shown_ = false;
  int running_ = 0;  // traced commands
};

}  // namespace vp_npu

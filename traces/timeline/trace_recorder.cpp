#include "traces/timeline/trace_recorder.hpp"

#include <algorithm>
#include <exception>
#include <fmt/core.h>

namespace vp_npu {

TraceRecorder::Tracks::Tracks(TraceOutput& output, const EngineLayout& engines,
                              std::int64_t overview_bytes)
    : layout(engines), overview(output, layout, overview_bytes) {
  for (int core = 0; core < layout.cores; ++core) commands.emplace_back(output, layout, core);
}

void TraceRecorder::Tracks::hide_commands(Picoseconds time) {
  for (CommandTracer& core : commands) core.hide_all(time);
}

TraceRecorder::TraceRecorder(const TraceOptions& options)
    : output_(options.vcd, options.perfetto),
      overview_bytes_(options.budget_bytes / 3),
      filter_(options.window, options.budget_bytes - overview_bytes_) {}

TraceRecorder::~TraceRecorder() {
  try {
    finish();
  } catch (const std::exception&) {
    // Only a caller of `finish` can be told.
  }
}

TraceSummary TraceRecorder::finish() {
  if (output_.is_open()) {
    Tracks& tracks = declare_tracks({});
    tracks.hide_commands(now_);
    tracks.overview.finish(now_);
    if (tracks.power) tracks.power->finish(now_);
    const std::int64_t others = commands_total_ - filter_.admitted();
    coverage_ = fmt::format(
        "The traces hold {}{} averages {}.", filter_.describe(),
        others == 0 ? ", and" : fmt::format("; the other {} commands appear only as", others),
        tracks.overview.describe());
    tracks_.reset();
    output_.finish(now_);
  }
  return {filter_.admitted(), commands_total_, coverage_};
}

void TraceRecorder::flush() {
  output_.flush();
  output_.check();
}

TraceRecorder::Tracks& TraceRecorder::declare_tracks(const EngineLayout& layout) {
  if (tracks_) return *tracks_;
  Tracks& tracks = tracks_.emplace(output_, layout, overview_bytes_);
  if (has_power_meter_) tracks.power.emplace(output_, overview_bytes_);
  output_.vcd().end_declarations();
  output_.flush();  // from here on both files open, however the process ends
  if (early_interrupt_) tracks.overview.mark_interrupt(true, *early_interrupt_);
  if (tracks.power) tracks.power->span_began(now_);
  return tracks;
}

template <class Write>
[[gnu::noinline]] void TraceRecorder::charge_to_window(Write&& write) {
  filter_.charge(output_.write_for_window(write));
}

void TraceRecorder::launch_started(const Launch& launch, Picoseconds time) {
  if (!output_.is_open()) return;
  now_ = time;
  launch_ = &launch;
  filter_.begin_launch(launch.entry);
  const EngineLayout layout{launch.cores, std::min<int>(launch.queues, kMaxQueues)};
  declare_tracks(layout).overview.launch_started(launch.entry, time);
}

void TraceRecorder::launch_finished(bool faulted, std::int64_t /*instructions*/, Picoseconds time) {
  if (!tracks_) return;
  now_ = time;
  Tracks& tracks = *tracks_;
  charge_to_window([&] { tracks.hide_commands(time); });
  tracks.overview.launch_finished(faulted, time);
}

void TraceRecorder::command_started(const Execution& execution, const SequencerState& state) {
  ++commands_total_;
  if (!tracks_ || !tracks_->layout.covers(execution)) return;
  now_ = execution.start;
  tracks_->overview.command_started(execution);
  CommandTracer& commands = tracks_->commands[execution.core];
  const QueueId queue = execution.command->instruction->queue;
  if (filter_.admit(execution)) {
    charge_to_window([&] { commands.start(execution, state, *launch_); });
  } else if (commands.must_hide(queue)) {
    charge_to_window([&] { commands.hide(queue, now_); });
  }
}

void TraceRecorder::command_finished(const Execution& execution, const SequencerState& state) {
  if (!tracks_ || !tracks_->layout.covers(execution)) return;
  now_ = execution.end;
  tracks_->overview.command_finished(execution);
  CommandTracer& commands = tracks_->commands[execution.core];
  if (commands.shows(execution.command->instruction->queue)) {
    charge_to_window([&] { commands.finish(execution, state); });
  }
}

void TraceRecorder::core_drained(int core, const Scope& /*scope*/, Picoseconds /*time*/) {
  if (tracks_ && core == 0) tracks_->overview.core_drained();
}

void TraceRecorder::power_span_began(Picoseconds time) {
  has_power_meter_ = true;
  if (!tracks_) return;
  now_ = time;
  if (std::optional<PowerTrack>& power = tracks_->power) power->span_began(time);
}

void TraceRecorder::power_span_measured(const PowerSpan& span) {
  if (!tracks_) return;
  if (std::optional<PowerTrack>& power = tracks_->power) power->span_measured(span);
}

bool TraceRecorder::window_pays_for_marks(const Tracks& tracks) const {
  return filter_.has_room() &&
         std::any_of(tracks.commands.begin(), tracks.commands.end(),
                     [](const CommandTracer& core) { return core.shows_any(); });
}

void TraceRecorder::token_written(std::uint32_t token, Picoseconds time) {
  if (!tracks_) return;
  now_ = time;
  Overview& overview = tracks_->overview;
  if (overview.has_room_for_mark(time)) {
    overview.mark_token(token, time);
  } else if (window_pays_for_marks(*tracks_)) {
    charge_to_window([&] { overview.mark_token(token, time); });
  }
}

void TraceRecorder::interrupt_changed(bool level, Picoseconds time) {
  now_ = time;
  if (!tracks_) {
    early_interrupt_ = level ? std::optional(time) : std::nullopt;
    return;
  }
  Overview& overview = tracks_->overview;
  if (overview.has_room_for_mark(time)) {
    overview.mark_interrupt(level, time);
  } else if (window_pays_for_marks(*tracks_)) {
    charge_to_window([&] { overview.mark_interrupt(level, time); });
  } else {
    overview.mark_interrupt(std::nullopt, time);
  }
}

}  // namespace vp_npu

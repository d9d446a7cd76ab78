#include "traces/timeline/overview.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace vp_npu {

Overview::Overview(TraceOutput& output, const EngineLayout& layout, std::int64_t budget_bytes)
    : output_(output),
      layout_(layout),
      resolution_(budget_bytes),
      group_(output.perfetto().add_group("run")),
      phases_(add_lane("phase", VcdWriter::Kind::kText)),
      steps_(add_lane("step", VcdWriter::Kind::kInteger)),
      layers_(add_lane("layer", VcdWriter::Kind::kInteger)),
      tokens_(output.perfetto().add_track(group_, "output")),
      interrupt_(output.add_gauge({"run", group_}, "interrupt", "line", VcdWriter::Kind::kBit)),
      meter_(output, {"average", group_}, layout) {
  output_.set(interrupt_, 0, 0);
}

Overview::Lane Overview::add_lane(const std::string& name, Kind kind) {
  return {output_.vcd().declare("run", name, kind), output_.perfetto().add_track(group_, name)};
}

// Once steps are grouped, so are launches of one phase that follow each other.
void Overview::launch_started(const std::string& phase, Picoseconds time) {
  leader_ = 0;
  drained_ = true;
  if (resolution_.is_exhausted() || (phases_.open_since && phase == phase_)) return;
  close_phase(time);
  phase_ = phase;
  phases_.open_since = time;
  output_.vcd().set_text(phases_.signal, time, phase);
  begin_span(time);
}

void Overview::launch_finished(bool faulted, Picoseconds time) {
  faulted_ = faulted;
  meter_.stop_commands(time);
  scope_ = {};
  if (!resolution_.shows_every_step()) return;
  close_phase(time);
  begin_span(time);
}

[[gnu::noinline]] void Overview::change_scope(const Scope& scope, Picoseconds time) {
  const bool ends_step = scope.step != scope_.step && !join_group(scope.step);
  scope_ = scope;
  if (!ends_step && !resolution_.shows_layers() && !layers_.open_since) return;
  close_layer(time);
  if (ends_step) {
    close_step(time);
    open(steps_, scope.step, time);
    grouped_steps_ = 1;
  }
  if (resolution_.shows_layers()) open(layers_, scope.layer, time);
  begin_span(time);
}

// Whether the open slice takes this step in. What lies between a group's steps belongs to it.
bool Overview::join_group(std::int64_t step) {
  if (resolution_.shows_every_step()) return false;
  if (step < 0) return true;
  const bool has_room = steps_.open_since && grouped_steps_ < resolution_.steps_per_span();
  if (!has_room && !resolution_.is_exhausted()) return false;
  steps_.indices = {std::min(steps_.indices.first, step), std::max(steps_.indices.last, step)};
  ++grouped_steps_;
  return true;
}

void Overview::begin_span(Picoseconds time) {
  meter_.begin_span(time);
  resolution_.update(output_.overview_bytes(), time);
}

bool Overview::has_room_for_mark(Picoseconds time) {
  if (resolution_.shows_every_step()) resolution_.update(output_.overview_bytes(), time);
  return resolution_.shows_every_step();
}

void Overview::mark_token(std::uint32_t token, Picoseconds time) {
  output_.perfetto().slice(tokens_, fmt::format("id {}", token), time, time);
}

void Overview::mark_interrupt(std::optional<bool> level, Picoseconds time) {
  output_.set(interrupt_, time, level);
}

void Overview::finish(Picoseconds time) {
  close_phase(time);
  meter_.finish(time);
}

void Overview::open(Lane& lane, std::int64_t index, Picoseconds time) {
  if (index < 0) return;
  lane.open_since = time;
  lane.indices = {index, index};
  output_.vcd().set(lane.signal, time, index);
}

void Overview::close(Lane& lane, const std::string& name, Picoseconds time) {
  if (!lane.open_since) return;
  output_.perfetto().slice(lane.track, name, *lane.open_since, time);
  output_.vcd().set(lane.signal, time, std::nullopt);
  lane.open_since.reset();
}

void Overview::close_layer(Picoseconds time) {
  close(layers_, name_indices("layer", layers_.indices), time);
}

void Overview::close_step(Picoseconds time) {
  close(steps_, name_indices(step_noun(phase_), steps_.indices), time);
}

void Overview::close_phase(Picoseconds time) {
  close_layer(time);
  close_step(time);
  close(phases_, faulted_ ? phase_ + " (faulted)" : phase_, time);
  faulted_ = false;
}

}  // namespace vp_npu

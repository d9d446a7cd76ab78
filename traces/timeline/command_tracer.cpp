#include "traces/timeline/command_tracer.hpp"

#include <algorithm>
#include <fmt/core.h>

#include "traces/names.hpp"

namespace vp_npu {
namespace {

using Kind = VcdWriter::Kind;

constexpr std::size_t kLongestName = 64;  // so that one command cannot break the size budget

// Figures that are 0 are left out, which makes room for more commands.
std::string figure(const char* name, std::int64_t value) {
  return value == 0 ? "" : fmt::format(R"(,"{}":{})", name, value);
}

std::string arguments_of(const Execution& execution, int cores) {
  const Command& command = *execution.command;
  std::string text = fmt::format(R"("opcode":"{}","offset":"{:#x}","step":{},"layer":{})",
                                 info_of(command.opcode()).name, command.offset, command.scope.step,
                                 command.scope.layer);
  if (execution.blocked > 0) {
    text += fmt::format(R"(,"waited_for":"{}","waited_ns":{})",
                        engine_name(execution.blocked_by_core, execution.blocked_by, cores),
                        execution.blocked / 1000);
  }
  return text;
}

std::string arguments_of(const Work& work) {
  return figure("macs", work.macs) + figure("dram_read_bytes", work.dram_read_bytes) +
         figure("dram_write_bytes", work.dram_write_bytes) +
         figure("conflict_cycles", work.sram_conflict_cycles);
}

}  // namespace

CommandTracer::CommandTracer(TraceOutput& output, const EngineLayout& layout, int core)
    : output_(output) {
  const PerfettoWriter::Group commands =
      output.perfetto().add_group(layout.cores == 1 ? "commands" : fmt::format("core{}", core));
  const std::string prefix = layout.signal_prefix(core);
  program_counter_ = output.add_gauge({engine_name(core, kSequencerQueue, layout.cores), commands},
                                      prefix + "program", "counter", Kind::kAddress);
  for (int queue = 0; queue < layout.queues; ++queue) {
    const std::string scope = engine_name(core, queue, layout.cores);
    const std::string name = prefix + queue_name(queue);
    const GaugeGroup group{scope, commands};
    Engine& engine = engines_.emplace_back();
    engine.track = output.perfetto().add_track(commands, scope);
    engine.busy = output.vcd().declare(scope, name + "_busy", Kind::kBit);
    engine.operator_name = output.vcd().declare(scope, name + "_operator", Kind::kText);
    engine.opcode = output.vcd().declare(scope, name + "_opcode", Kind::kText);
    engine.queue_depth = output.add_gauge(group, name, "queue_depth");
    engine.conflicts = output.add_gauge(group, name, "conflict_cycles");
    if (unit_of_queue(queue) == Unit::kDma) {
      engine.traffic = output.add_gauge(group, name, "dram_mb_per_s");
    }
  }
}

bool CommandTracer::shows_any() const {
  return std::find(shown_.begin(), shown_.end(), true) != shown_.end();
}

void CommandTracer::start(const Execution& execution, const SequencerState& state,
                          const Launch& launch) {
  const Instruction& instruction = *execution.command->instruction;
  const Picoseconds time = execution.start;
  Engine& engine = engines_[instruction.queue];
  shown_[instruction.queue] = true;
  ++running_;

  Running& running = engine.running.emplace(
      Running{operator_name(launch, instruction.operator_id).substr(0, kLongestName),
              arguments_of(execution, launch.cores), output_.leave_open(engine.conflicts, time)});
  if (engine.traffic) running.traffic = output_.leave_open(*engine.traffic, time);
  output_.vcd().set(engine.busy, time, 1);
  output_.vcd().set_text(engine.operator_name, time, running.name);
  output_.vcd().set_text(engine.opcode, time, info_of(instruction.opcode).name);
  show_sequencer(&state, time);
}

void CommandTracer::finish(const Execution& execution, const SequencerState& state) {
  Engine& engine = engines_[execution.command->instruction->queue];
  end_command(engine, execution.end, execution.work);
  show_rest(engine, execution.end, 0);
  show_sequencer(&state, execution.end);
}

void CommandTracer::hide(QueueId queue, Picoseconds time) {
  shown_[queue] = false;
  end_command(engines_[queue], time, {});
  show_rest(engines_[queue], time, std::nullopt);
  // Only traced commands sample the sequencer, so its signals hold while one of them is running.
  if (running_ == 0) show_sequencer(nullptr, time);
}

void CommandTracer::hide_all(Picoseconds time) {
  for (std::size_t queue = 0; queue < engines_.size(); ++queue) {
    if (shown_[queue]) hide(queue, time);
  }
}

void CommandTracer::end_command(Engine& engine, Picoseconds time, const Work& work) {
  if (!engine.running) return;
  const Running& running = *engine.running;
  const Picoseconds start = running.conflicts.time;
  output_.perfetto().slice(engine.track, running.name, start, time,
                           running.arguments + arguments_of(work));
  output_.fill_in(running.conflicts, work.sram_conflict_cycles);
  if (running.traffic) {
    const auto bytes = static_cast<double>(work.dram_read_bytes + work.dram_write_bytes);
    output_.fill_in(*running.traffic, megabytes_per_second(bytes, time - start));
  }
  engine.running.reset();
  --running_;
}

// With 0 the engine is idle; with no value, not traced.
void CommandTracer::show_rest(const Engine& engine, Picoseconds time,
                              std::optional<std::int64_t> value) {
  output_.vcd().set(engine.busy, time, value);
  output_.vcd().set_text(engine.operator_name, time, "");
  output_.vcd().set_text(engine.opcode, time, "");
  output_.set(engine.conflicts, time, value);
  if (engine.traffic) output_.set(*engine.traffic, time, value);
}

// Without a state, the signals are not traced from here on.
void CommandTracer::show_sequencer(const SequencerState* state, Picoseconds time) {
  using Value = std::optional<std::int64_t>;
  sequencer_shown_ = state != nullptr;
  output_.set(program_counter_, time, state != nullptr ? Value(state->program_counter) : Value());
  for (std::size_t queue = 0; queue < engines_.size(); ++queue) {
    output_.set(engines_[queue].queue_depth, time,
                state != nullptr ? Value(state->queue_depths[queue]) : Value());
  }
}

}  // namespace vp_npu

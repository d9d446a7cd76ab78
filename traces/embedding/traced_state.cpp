#include "traces/embedding/traced_state.hpp"

#include <fmt/core.h>
#include <systemc>

namespace vp_npu {

TracedState::TracedState(const Hardware& hardware)
    : queues_(kFirstDmaQueue + hardware.dma_engines()), engines_(hardware.cores() * queues_) {}

void TracedState::add_to(sc_core::sc_trace_file* file, const std::string& prefix) const {
  const auto add = [&](const auto& value, const std::string& name) {
    sc_core::sc_trace(file, value, prefix + "." + name);
  };
  add(running_, "running");
  add(faulted_, "faulted");
  add(interrupt_, "interrupt");
  add(token_, "token");
  add(tokens_, "tokens");
  add(dram_read_bytes_, "dram_read_bytes");
  add(dram_write_bytes_, "dram_write_bytes");
  for (int index = 0; index < static_cast<int>(engines_.size()); ++index) {
    const std::string name =
        fmt::format("core{}.{}_", index / queues_, queue_name(index % queues_));
    add(engines_[index].busy, name + "busy");
    add(engines_[index].operator_id, name + "operator");
    add(engines_[index].step, name + "step");
    add(engines_[index].layer, name + "layer");
  }
}

void TracedState::launch_started(const Launch& /*launch*/, Picoseconds /*time*/) {
  running_ = true;
  faulted_ = false;
}

void TracedState::launch_finished(bool faulted, std::int64_t /*instructions*/,
                                  Picoseconds /*time*/) {
  running_ = false;
  faulted_ = faulted;
  for (EngineState& engine : engines_) engine.busy = false;
}

void TracedState::command_started(const Execution& execution, const SequencerState& /*state*/) {
  const Command& command = *execution.command;
  engine_of(execution) = {true, command.instruction->operator_id,
                          static_cast<int>(command.scope.step),
                          static_cast<int>(command.scope.layer)};
}

void TracedState::command_finished(const Execution& execution, const SequencerState& /*state*/) {
  engine_of(execution).busy = false;
  dram_read_bytes_ += execution.work.dram_read_bytes;
  dram_write_bytes_ += execution.work.dram_write_bytes;
}

void TracedState::token_written(std::uint32_t token, Picoseconds /*time*/) {
  token_ = token;
  ++tokens_;
}

void TracedState::interrupt_changed(bool level, Picoseconds /*time*/) {
  interrupt_ = level;
}

TracedState::EngineState& TracedState::engine_of(const Execution& execution) {
  return engines_.at(execution.core * queues_ + execution.command->instruction->queue);
}

}  // namespace vp_npu

#include "traces/statistics/statistics.hpp"

#include <algorithm>

namespace vp_npu {
namespace {

void add_work(Work& sum, const Work& work) {
  sum.macs += work.macs;
  sum.peak_mac_cycles += work.peak_mac_cycles;
  sum.compute_cycles += work.compute_cycles;
  sum.sram_conflict_cycles += work.sram_conflict_cycles;
  sum.sram_bytes += work.sram_bytes;
  sum.sram_end = std::max(sum.sram_end, work.sram_end);
  sum.dram_read_bytes += work.dram_read_bytes;
  sum.dram_write_bytes += work.dram_write_bytes;
  sum.vector_operations += work.vector_operations;
}

// std::ceil is a call, on a CPU that may lack SSE4.1.
Picoseconds rounded_up(double time_ps) {
  const auto whole = static_cast<Picoseconds>(time_ps);
  return whole + (static_cast<double>(whole) < time_ps ? 1 : 0);
}

}  // namespace

void OperatorStatistics::add(const OperatorStatistics& other) {
  time += other.time;
  commands += other.commands;
  add_work(work, other.work);
  energy.add(other.energy);
  for (std::size_t kind = 0; kind < products.size(); ++kind) products[kind] += other.products[kind];
  engines.resize(other.engines.size());
  for (std::size_t engine = 0; engine < engines.size(); ++engine) {
    EngineTime& sum = engines[engine];
    const EngineTime& term = other.engines[engine];
    sum.busy += term.busy;
    sum.on_sram += term.on_sram;
    sum.on_dram += term.on_dram;
    sum.on_other_cores += term.on_other_cores;
    for (QueueId cause = 0; cause < kMaxQueues; ++cause)
      sum.on_queue[cause] += term.on_queue[cause];
  }
}

OperatorStatistics PhaseStatistics::total() const {
  OperatorStatistics sum;
  for (const OperatorStatistics& op : operators) sum.add(op);
  return sum;
}

Statistics::Statistics(const Probe& probe, const Hardware& hardware)
    : probe_(probe),
      points_(operating_points(hardware)),
      cycle_ps_(1e6 / points_.front().clock_mhz),
      meter_(probe, hardware) {}

void Statistics::clear() {
  phases_.clear();
  meter_.restart();
}

void Statistics::launch_started(const Launch& launch, Picoseconds time) {
  if (phases_.empty() || phases_.back().name != launch.entry) {
    PhaseStatistics& phase =
        phases_.emplace_back(PhaseStatistics{launch.entry, launch.queues, launch.cores});
    for (const std::string& name : launch.operators) phase.operators.push_back({name});
    if (phase.operators.empty()) phase.operators.push_back({"control"});
    for (OperatorStatistics& op : phase.operators)
      op.engines.resize(static_cast<std::size_t>(launch.cores) * launch.queues);
  }
  counters_at_launch_ = probe_.counters();
  launched_ = step_start_ = attributed_ = time;
  step_ = -1;
  queues_ = launch.queues;
  meter_.launch_started(launch.cores * launch.queues, time);
  step_start_pj_ = meter_.energy_pj(time);
}

void Statistics::launch_finished(bool /*faulted*/, std::int64_t instructions, Picoseconds time) {
  PhaseStatistics& phase = phases_.back();
  phase.time += time - launched_;
  phase.instructions += instructions;
  phase.operators.front().time += time - attributed_;
  for (const auto& [name, value] : probe_.counters())
    phase.counters[name] += value - counters_at_launch_[name];
  phase.unclaimed_energy.add(meter_.launch_finished(time));
  queues_ = 0;
}

void Statistics::operating_point_set(const PowerSetting& setting, Picoseconds time) {
  if (queues_ != 0) phases_.back().power = setting;
  cycle_ps_ = 1e6 / points_[setting.point].clock_mhz;
  meter_.set_point(setting.point, time);
}

void Statistics::command_started(const Execution& execution, const SequencerState& /*state*/) {
  meter_.command_started(execution.core * queues_ + execution.command->instruction->queue,
                         execution.start);
}

void Statistics::command_finished(const Execution& execution, const SequencerState& /*state*/) {
  const Instruction& instruction = *execution.command->instruction;
  PhaseStatistics& phase = phases_.back();
  std::vector<OperatorStatistics>& operators = phase.operators;
  OperatorStatistics& op =
      operators[instruction.operator_id < operators.size() ? instruction.operator_id : 0];
  const Work& work = execution.work;
  op.time += execution.end - attributed_;
  attributed_ = execution.end;
  ++op.commands;
  add_work(op.work, work);
  op.products[static_cast<std::size_t>(work.mac_kind)] += work.products;
  const int index = execution.core * phase.queues + instruction.queue;
  meter_.command_finished(index, execution, op.energy);

  EngineTime& engine = op.engines[index];
  const Picoseconds duration = execution.end - execution.start;
  const auto busy =
      std::min(duration, rounded_up(static_cast<double>(work.compute_cycles) * cycle_ps_));
  engine.busy += busy;
  (dram_bytes(work) != 0 ? engine.on_dram : engine.on_sram) += duration - busy;
  // A core's own sequencer signals only when its queues are empty, so it ends no wait.
  (execution.blocked_by_core == execution.core ? engine.on_queue[execution.blocked_by]
                                               : engine.on_other_cores) += execution.blocked;
}

void Statistics::core_drained(int core, const Scope& scope, Picoseconds time) {
  if (core != 0 || scope.step < 0) return;
  PhaseStatistics& phase = phases_.back();
  if (scope.step != step_) {
    phase.step_times.push_back(0);
    phase.step_energies_pj.push_back(0);
  }
  const double energy_pj = meter_.energy_pj(time);
  phase.step_times.back() += time - step_start_;
  phase.step_energies_pj.back() += energy_pj - step_start_pj_;
  step_start_pj_ = energy_pj;
  step_ = scope.step;
  step_start_ = time;
}

}  // namespace vp_npu

#include "models/npu/performance_counters.hpp"

#include <cmath>

namespace vp_npu {

std::uint32_t PerformanceCounters::read(Address offset) {
  const std::size_t index = index_of(offset);
  if (offset % kBytes != 0) return held_[index];
  const std::uint64_t value = value_of(index);
  held_[index] = value >> 32;
  return value;
}

std::uint32_t PerformanceCounters::peek(Address offset) const {
  return value_of(index_of(offset)) >> 8 * (offset % kBytes);
}

void PerformanceCounters::clear() {
  counts_ = {};
  held_ = {};
  busy_ = 0;
  if (launched_) launched_ = clock_.now_ps();
}

void PerformanceCounters::launch_started(const Launch& /*launch*/, Picoseconds time) {
  launched_ = time;
}

void PerformanceCounters::launch_finished(bool /*faulted*/, std::int64_t /*instructions*/,
                                          Picoseconds time) {
  busy_ += time - launched_.value_or(time);
  launched_.reset();
}

void PerformanceCounters::command_finished(const Execution& execution,
                                           const SequencerState& /*state*/) {
  const Work& work = execution.work;
  ++counts_[index_of(VP_NPU_REG_COMMANDS)];
  counts_[index_of(VP_NPU_REG_MACS)] += work.macs;
  counts_[index_of(VP_NPU_REG_READ_BYTES)] += work.dram_read_bytes;
  counts_[index_of(VP_NPU_REG_WRITE_BYTES)] += work.dram_write_bytes;
  if (execution.command->instruction->queue == kMacQueue)
    counts_[index_of(VP_NPU_REG_MAC_CYCLES)] += work.compute_cycles;
}

void PerformanceCounters::token_written(std::uint32_t /*token*/, Picoseconds /*time*/) {
  ++counts_[index_of(VP_NPU_REG_TOKENS)];
}

std::uint64_t PerformanceCounters::value_of(std::size_t index) const {
  if (index != index_of(VP_NPU_REG_CYCLES)) return counts_[index];
  const Picoseconds now = clock_.now_ps();
  return std::llround(clock_.to_cycles(clock_.picoseconds(busy_ + now - launched_.value_or(now))));
}

}  // namespace vp_npu

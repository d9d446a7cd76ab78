// What observers can see of a run. Events arrive in the order of their times.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/arch/isa/instruction.hpp"
#include "models/arch/power/energy_prices.hpp"
#include "models/arch/region.hpp"

namespace vp_npu {

// What an engine did for one command.
struct Work {
  std::int64_t macs = 0;       // useful ones: no padding, no masked scores
  double peak_mac_cycles = 0;  // what those would take at the array's peak for their types
  Cycles compute_cycles = 0;   // the engine's own time, without waits for memory
  Cycles sram_conflict_cycles = 0;
  std::int64_t sram_bytes = 0;
  std::int64_t sram_end = 0;  // just past the highest SRAM byte touched
  std::int64_t dram_read_bytes = 0;
  std::int64_t dram_write_bytes = 0;
  std::int64_t products = 0;  // `macs` and the masked ones, which take energy too
  std::int64_t vector_operations = 0;
  MacKind mac_kind = MacKind::kInt8;
};

// The energy of a stretch of time.
struct PowerSpan {
  Picoseconds start = 0;
  Picoseconds end = 0;
  double npu_pj = 0;
  double dram_pj = 0;
};

struct Launch {
  std::string entry;                   // the entry point's name, which is the phase's
  std::vector<std::string> operators;  // by operator id
  int queues = 0;                      // per core
  int cores = 1;                       // the hardware's; the stream may use fewer
};

// One engine command, from when its waits are met to when it signals.
struct Execution {
  const Command* command = nullptr;
  int core = 0;
  Picoseconds start = 0;
  Picoseconds end = 0;  // valid once finished, like `work`
  Work work;
  Picoseconds blocked = 0;  // at the head of its queue before `start`, waiting for a semaphore
  QueueId blocked_by = 0;   // the engine whose signal ended that wait, or kSequencerQueue
  int blocked_by_core = 0;
};

// A core's sequencer at the moment of an event.
struct SequencerState {
  std::uint32_t program_counter = 0;
  std::array<std::uint16_t, kMaxQueues> queue_depths{};  // the running command included
};

// An instruction fetch, S_LOAD or S_STORE. It precedes the commands with a higher `sequence`.
struct SequencerAccess {
  int core;
  std::uint64_t sequence;
  std::uint32_t offset;
  Direction direction;
  Address address;
  std::int64_t bytes;
};

class Listener {
 public:
  virtual ~Listener() = default;

  // From the doorbell to the last END, a fault or a reset. `launch` lives until the next one
  // starts.
  virtual void launch_started(const Launch& /*launch*/, Picoseconds /*time*/) {}
  virtual void launch_finished(bool /*faulted*/, std::int64_t /*instructions*/,
                               Picoseconds /*time*/) {}

  virtual void command_started(const Execution& /*execution*/, const SequencerState& /*state*/) {}
  virtual void command_finished(const Execution& /*execution*/, const SequencerState& /*state*/) {}

  // WAIT or END: everything that the core issued has finished. `scope` is the sequencer's.
  virtual void core_drained(int /*core*/, const Scope& /*scope*/, Picoseconds /*time*/) {}
  // A WAIT has given its signals, or has taken its waits. Both precede its `core_drained`.
  virtual void sequencer_signalled(int /*core*/, const Command& /*command*/) {}
  virtual void sequencer_waited(int /*core*/, const Command& /*command*/) {}
  virtual void sequencer_accessed(const SequencerAccess& /*access*/) {}

  virtual void token_written(std::uint32_t /*token*/, Picoseconds /*time*/) {}
  virtual void interrupt_changed(bool /*level*/, Picoseconds /*time*/) {}

  virtual void operating_point_set(const PowerSetting& /*setting*/, Picoseconds /*time*/) {}
  // From a power meter, if one listens. Each span starts as the last ends, and is measured later.
  virtual void power_span_began(Picoseconds /*time*/) {}
  virtual void power_span_measured(const PowerSpan& /*span*/) {}

  // The host put these bytes into system memory, or in a timing run stands for having done so.
  virtual void memory_loaded(Address /*address*/, std::int64_t /*bytes*/) {}
};

}  // namespace vp_npu

// Counts what each phase did, by engine and by operator. Launches of one entry point in a row are
// one phase.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "models/probe/probe.hpp"

namespace vp_npu {

// The time that commands kept one engine.
struct EngineTime {
  Picoseconds busy = 0;
  Picoseconds on_sram = 0;  // beyond their own work, waiting for that memory
  Picoseconds on_dram = 0;
  std::array<Picoseconds, kMaxQueues> on_queue{};  // before they started, waiting for its signal
  Picoseconds on_other_cores = 0;                  // the same, for anything in another core
};

struct OperatorStatistics {
  std::string name;
  // Engines overlap, so each stretch of time goes to the operator whose command ends it.
  Picoseconds time = 0;
  std::int64_t commands = 0;
  Work work;                        // sums, but for `sram_end`
  std::vector<EngineTime> engines;  // core by core, in the order of the queues

  void add(const OperatorStatistics& other);
};

struct PhaseStatistics {
  std::string name;
  int queues = 0;  // per core
  int cores = 1;
  Picoseconds time = 0;
  std::int64_t instructions = 0;
  std::vector<OperatorStatistics> operators;  // by operator id
  std::vector<Picoseconds> step_times;        // of core 0's marked steps, each up to its last WAIT
  Counters counters;                          // their growth
};

class Statistics : public Listener {
 public:
  Statistics(const Probe& probe, double clock_mhz) : probe_(probe), cycle_ps_(1e6 / clock_mhz) {}

  const std::vector<PhaseStatistics>& phases() const { return phases_; }
  void clear() { phases_.clear(); }  // between launches

  void launch_started(const Launch& launch, Picoseconds time) override;
  void launch_finished(bool faulted, std::int64_t instructions, Picoseconds time) override;
  void command_finished(const Execution& execution, const SequencerState& state) override;
  void core_drained(int core, const Scope& scope, Picoseconds time) override;

 private:
  const Probe& probe_;
  double cycle_ps_;
  std::vector<PhaseStatistics> phases_;
  Counters counters_at_launch_;
  Picoseconds launched_ = 0;
  std::int64_t step_ = -1;  // that of the last WAIT
  Picoseconds step_start_ = 0;
  Picoseconds attributed_ = 0;
};

}  // namespace vp_npu

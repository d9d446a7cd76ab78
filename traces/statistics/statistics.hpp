// Counts what each phase did, by engine and by operator. Launches of one entry point in a row are
// one phase.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "models/probe/probe.hpp"
#include "traces/power/power_meter.hpp"

namespace vp_npu {

inline std::int64_t dram_bytes(const Work& work) {
  return work.dram_read_bytes + work.dram_write_bytes;
}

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
  std::array<std::int64_t, kMacKindNames.size()> products{};
  Energy energy;  // of its commands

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
  PowerSetting power;                         // the last that it asked for
  Energy unclaimed_energy;                    // by any command
  std::vector<double> step_energies_pj;

  OperatorStatistics total() const;  // of all operators
};

class Statistics : public Listener {
 public:
  // Attach it before the listeners that want power over time.
  Statistics(const Probe& probe, const Hardware& hardware);

  const std::vector<PhaseStatistics>& phases() const { return phases_; }
  const RunPower& power() const { return meter_.run(); }
  void clear();  // between launches

  void launch_started(const Launch& launch, Picoseconds time) override;
  void launch_finished(bool faulted, std::int64_t instructions, Picoseconds time) override;
  void operating_point_set(const PowerSetting& setting, Picoseconds time) override;
  void command_started(const Execution& execution, const SequencerState& state) override;
  void command_finished(const Execution& execution, const SequencerState& state) override;
  void core_drained(int core, const Scope& scope, Picoseconds time) override;

 private:
  const Probe& probe_;
  std::vector<OperatingPoint> points_;
  double cycle_ps_;
  PowerMeter meter_;
  int queues_ = 0;  // per core; 0 between launches
  std::vector<PhaseStatistics> phases_;
  Counters counters_at_launch_;
  Picoseconds launched_ = 0;
  std::int64_t step_ = -1;  // that of the last WAIT
  Picoseconds step_start_ = 0;
  double step_start_pj_ = 0;
  Picoseconds attributed_ = 0;
};

}  // namespace vp_npu

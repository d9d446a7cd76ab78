// Prices the work that engines report, and sums it over short spans of time. Those give the peak,
// and go to the probe's listeners.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "models/arch/power/energy_prices.hpp"
#include "models/arch/power/peak_window.hpp"
#include "models/probe/probe.hpp"
#include "traces/power/energy.hpp"

namespace vp_npu {

// A command counts in each span by its time there, so a span is complete only when the commands
// that ran at its end have finished.
class PowerMeter {
 public:
  PowerMeter(const Probe& probe, const Hardware& hardware);

  void launch_started(int engines, Picoseconds time);
  // Gives the launch's energy that no command accounts for: static power, activates, and the DRAM
  // traffic of instruction fetches and other masters.
  Energy launch_finished(Picoseconds time);
  void set_point(std::int64_t point, Picoseconds time);

  void command_started(int engine, Picoseconds time) { running_since_[engine] = time; }

  // Adds the command's energy to `sum`.
  void command_finished(int engine, const Execution& execution, Energy& sum) {
    const Work& work = execution.work;
    const double mac = static_cast<double>(work.products) * prices_.of(work.mac_kind);
    const double vector = static_cast<double>(work.vector_operations) * prices_.vector_operation_pj;
    const double sram = static_cast<double>(work.sram_bytes) * prices_.sram_byte_pj;
    const double dram =
        static_cast<double>(work.dram_read_bytes + work.dram_write_bytes) * prices_.dram_byte_pj;
    sum.mac += mac;
    sum.vector += vector;
    sum.sram += sram;
    sum.dram_transfer += dram;
    running_since_[engine] = kIdle;
    const PowerSpan command{execution.start, execution.end, mac + vector + sram, dram};
    if (command.start < current_.start) {
      share_out(command);
    } else {
      current_.npu_pj += command.npu_pj;
      current_.dram_pj += command.dram_pj;
    }
    if (command.end >= due_) end_span(command.end);
  }

  // Since the meter was made. Commands count when they finish.
  double energy_pj(Picoseconds time) const;

  const RunPower& run() const { return run_; }
  void restart();  // between launches

 private:
  static constexpr Picoseconds kIdle = INT64_MAX;

  // The growth of some of the probe's counters.
  struct Growth {
    std::vector<const std::int64_t*> counters;
    std::int64_t taken = 0;

    void find(const Probe& probe, const std::vector<const char*>& names);
    std::int64_t since_taken() const;
  };

  Energy unclaimed_until(Picoseconds time) const;
  void end_span(Picoseconds time);
  void share_out(const PowerSpan& command);
  void report_complete_spans();

  const Probe& probe_;
  std::vector<EnergyPrices> prices_by_point_;
  EnergyPrices prices_;
  Growth activates_, other_bytes_;
  std::vector<Picoseconds> running_since_;  // by engine

  std::optional<Picoseconds> first_launch_;
  bool has_restarted_ = true;
  PowerSpan current_;
  Picoseconds due_ = 0;          // the next command to finish from then on ends `current_`
  std::deque<PowerSpan> ended_;  // not yet complete
  double before_current_pj_ = 0;
  Energy unclaimed_;  // since the last launch started or finished
  PeakWindow peak_;
  RunPower run_;
};

}  // namespace vp_npu

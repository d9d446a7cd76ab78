// The only place where cycles and picoseconds become SystemC time.
#pragma once

#include <cstring>
#include <systemc>

#include "models/arch/units.hpp"

namespace vp_npu {

class Clock {
 public:
  explicit Clock(double frequency_mhz)
      : ps_per_tick_(sc_core::sc_get_time_resolution().to_seconds() * 1e12),
        ticks_per_ps_(1 / ps_per_tick_),
        ticks_per_cycle_(1e6 / frequency_mhz * ticks_per_ps_),
        cycles_per_tick_(1 / ticks_per_cycle_) {}

  // For the commands that start from now on.
  void set_frequency(double frequency_mhz) {
    const double cycles_so_far = now_cycles();
    ticks_per_cycle_ = 1e6 / frequency_mhz * ticks_per_ps_;
    cycles_per_tick_ = 1 / ticks_per_cycle_;
    cycle_offset_ = cycles_so_far - to_cycles(now());
  }

  // Rounded once per call: convert a whole command's cycles, never one cycle's.
  sc_core::sc_time cycles(double count) const { return from_ticks(count * ticks_per_cycle_); }
  sc_core::sc_time picoseconds(double count) const { return from_ticks(count * ticks_per_ps_); }

  double to_cycles(const sc_core::sc_time& time) const { return ticks(time) * cycles_per_tick_; }
  Picoseconds to_ps(const sc_core::sc_time& time) const {
    return tick_is_ps_ ? static_cast<Picoseconds>(time.value())
                       : nearest(ticks(time) * ps_per_tick_);
  }
  double to_ns(const sc_core::sc_time& time) const {
    return static_cast<double>(to_ps(time)) * 1e-3;
  }

  // As sc_time_stamp, unless the scheduler runs ahead of the kernel.
  const sc_core::sc_time& now() const { return *now_; }
  Picoseconds now_ps() const { return to_ps(now()); }
  // Since time 0. It never goes back, whatever the frequency does.
  double now_cycles() const { return cycle_offset_ + to_cycles(now()); }

 private:
  friend class Npu;
  friend class Scheduler;

  static double ticks(const sc_core::sc_time& time) {
    return static_cast<double>(static_cast<std::int64_t>(time.value()));
  }
  // Times are never negative, and this is far cheaper than llround.
  static std::int64_t nearest(double value) {
    return static_cast<std::int64_t>(value + 0.5);  // NOLINT(bugprone-incorrect-roundings)
  }
  // An sc_time is its count of ticks. SystemC's own ways to make one cost a twentieth of a run.
  static sc_core::sc_time from_ticks(double count) {
    const std::int64_t whole = nearest(count);
    sc_core::sc_time time;
    static_assert(sizeof time == sizeof whole);
    std::memcpy(static_cast<void*>(&time), &whole, sizeof time);
    return time;
  }

  mutable const sc_core::sc_time* now_ = &sc_core::sc_time_stamp();
  double ps_per_tick_;
  double ticks_per_ps_;
  double ticks_per_cycle_;
  double cycles_per_tick_;
  double cycle_offset_ = 0;
  bool tick_is_ps_ = sc_core::sc_get_time_resolution() == sc_core::sc_time(1, sc_core::SC_PS);
  bool may_run_ahead_ = false;
};

}  // namespace vp_npu

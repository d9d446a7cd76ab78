// Between SystemC's time and the nanoseconds of a shared server.
#pragma once

#include <systemc>

#include "models/common/clock.hpp"

namespace vp_npu {

inline double to_ns(const Clock& clock, const sc_core::sc_time& time) {
  return static_cast<double>(clock.to_ps(time)) * 1e-3;
}

// Sleeps until `end_ns()`, and again for as long as later arrivals have moved it. That uses up
// `delay`; an end within `delay` needs no sleep, and leaves it as it is.
template <class End>
void sleep_until(const Clock& clock, End&& end_ns, sc_core::sc_time& delay) {
  for (;;) {
    const sc_core::sc_time& now = sc_core::sc_time_stamp();
    const sc_core::sc_time end = clock.picoseconds(end_ns() * 1e3);
    if (end <= now + delay) return;
    delay = sc_core::SC_ZERO_TIME;
    sc_core::wait(end - now);
  }
}

}  // namespace vp_npu

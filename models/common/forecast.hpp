// When a transfer will have passed the shared resources on its way. Later arrivals may delay that,
// so whoever waits for it asks again each time that it seems to have come.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <systemc>

#include "models/common/clock.hpp"
#include "models/common/shared_server.hpp"
#include "models/dram/timing/refresh_schedule.hpp"

namespace vp_npu {

class Forecast {
 public:
  // One resource's part, in the nanoseconds of its server.
  struct Leg {
    Leg(SharedServer& server, double now_ns, double start_ns, double service_ns)
        : claim(server, now_ns, start_ns, service_ns) {}

    SharedServer::Claim claim;
    double earliest_ns = 0;                    // for the end of its service
    double latency_ns = 0;                     // after that
    const RefreshSchedule* refresh = nullptr;  // if the server counts working time

    const sc_core::sc_time& end(const Clock& clock) {
      if (claim.end_ns() == known_for_ns_) return end_;
      known_for_ns_ = claim.end_ns();
      const double end_ns = std::max(known_for_ns_, earliest_ns) + latency_ns;
      end_ =
          clock.picoseconds((refresh != nullptr ? refresh->to_absolute_ns(end_ns) : end_ns) * 1e3);
      return end_;
    }

   private:
    double known_for_ns_ = -1;  // the claim's end that gave `end_`
    sc_core::sc_time end_;
  };

  // `clock` is the one of whoever will wait.
  explicit Forecast(const Clock& clock) : clock_(clock) {}
  const Clock& clock() const { return clock_; }

  // For the interconnect, and then for the memory.
  Leg& add_leg(SharedServer& server, double now_ns, double start_ns, double service_ns) {
    return legs_.at(size_++).emplace(server, now_ns, start_ns, service_ns);
  }

  // Drops the legs that end by `time`, from the last. Gives the end of the next, or else `time`.
  sc_core::sc_time next_end(const sc_core::sc_time& time) {
    for (; size_ > 0; legs_[--size_].reset()) {
      std::optional<Leg>& leg = legs_[size_ - 1];
      const sc_core::sc_time end = leg ? leg->end(clock_) : time;
      if (end > time) return end;
    }
    return time;
  }

  // Sleeps until all legs have ended. That uses up `delay`; an end within `delay` needs no sleep,
  // and leaves it as it is.
  void sleep(sc_core::sc_time& delay) {
    for (;;) {
      const sc_core::sc_time end = next_end(clock_.now() + delay);
      if (size_ == 0) return;
      delay = sc_core::SC_ZERO_TIME;
      sc_core::wait(end - clock_.now());
    }
  }

  bool empty() const { return size_ == 0; }
  void clear() {
    while (size_ > 0) legs_[--size_].reset();
  }

 private:
  const Clock& clock_;
  std::array<std::optional<Leg>, 2> legs_;
  std::size_t size_ = 0;
};

}  // namespace vp_npu

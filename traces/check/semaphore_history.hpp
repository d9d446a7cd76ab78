// What one counting semaphore tells its waiter: the n-th count that is taken is the n-th given.
#pragma once

#include <cstdint>
#include <deque>

#include "traces/check/vector_clock.hpp"

namespace vp_npu {

class SemaphoreHistory {
 public:
  void give(std::int64_t count, const VectorClock& signaller);

  // Orders `waiter` after the signals that gave these counts.
  void take(std::int64_t count, VectorClock& waiter);

  std::int64_t given() const { return given_; }
  std::int64_t taken() const { return taken_; }

 private:
  struct Signal {
    std::int64_t given;  // the total, with this signal
    VectorClock clock;
  };

  std::deque<Signal> signals_;  // those with counts left
  std::int64_t given_ = 0;
  std::int64_t taken_ = 0;
};

}  // namespace vp_npu

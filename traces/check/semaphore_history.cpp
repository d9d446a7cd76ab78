#include "traces/check/semaphore_history.hpp"

namespace vp_npu {
namespace {

// More than one wait can take. Beyond it, the oldest signal's counts pass to the next.
constexpr std::size_t kMaxSignals = 1 << 16;

}  // namespace

void SemaphoreHistory::give(std::int64_t count, const VectorClock& signaller) {
  if (count == 0) return;
  given_ += count;
  signals_.push_back({given_, signaller});
  if (signals_.size() > kMaxSignals) signals_.pop_front();
}

void SemaphoreHistory::take(std::int64_t count, VectorClock& waiter) {
  if (count == 0) return;
  taken_ += count;
  while (!signals_.empty()) {
    const std::int64_t given = signals_.front().given;
    waiter.join(signals_.front().clock);
    if (given <= taken_) signals_.pop_front();
    if (given >= taken_) break;
  }
}

}  // namespace vp_npu

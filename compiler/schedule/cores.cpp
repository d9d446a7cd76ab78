#include "compiler/schedule/cores.hpp"

#include "models/arch/isa/address_map.hpp"

namespace vp_npu {
namespace {

constexpr std::int64_t kMostLanes = kMaxQueues - kFirstDmaQueue;
constexpr std::int64_t kPerKind = kMaxCores * kMostLanes;
constexpr std::int64_t kAllShared = (static_cast<std::int64_t>(Shared::kCopied) + 1) * kPerKind;

}  // namespace

std::uint16_t shared_semaphore(Shared kind, std::int64_t core, std::int64_t lane) {
  return static_cast<std::uint16_t>(kSemaphores - kAllShared +
                                    static_cast<std::int64_t>(kind) * kPerKind + core * kMostLanes +
                                    lane);
}

Program program_for(const Core& core, std::int64_t all_cores) {
  const std::int64_t each = (kSemaphores - kAllShared) / all_cores;
  return {core.number() * each, each};
}

void barrier(Program& program, const Core& core) {
  if (!core.leads()) {
    program.signal(kVectorQueue, {shared_semaphore(Shared::kArrived, core.number()), 1});
    program.wait(kVectorQueue, {shared_semaphore(Shared::kReleased, core.number()), 1});
    return;
  }
  for (std::int64_t other = 1; other < core.count; ++other)
    program.wait(kVectorQueue, {shared_semaphore(Shared::kArrived, core.first + other), 1});
  for (std::int64_t other = 1; other < core.count; ++other)
    program.signal(kVectorQueue, {shared_semaphore(Shared::kReleased, core.first + other), 1});
}

}  // namespace vp_npu

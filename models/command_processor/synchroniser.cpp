#include "models/command_processor/synchroniser.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <utility>

namespace vp_npu {

void Synchroniser::add(Thread& thread) {
  threads_.push_back(&thread);
  ++awake_;
}

void Synchroniser::reset() {
  std::fill(semaphores_.begin(), semaphores_.end(), Semaphore{});
  fault_.reset();
}

void Synchroniser::sleep(Thread& thread) {
  if (awake_ == 1 && !fault_) return abort(describe_deadlock());
  --awake_;
  thread.asleep_ = true;
  sc_core::wait(thread.alarm_);
}

void Synchroniser::await_signal(Thread& thread, std::uint16_t semaphore, const Command& command,
                                const sc_core::sc_time& issued) {
  thread.blocked_ = &command;
  thread.issued_ = issued;
  thread.semaphore_ = semaphore;
  thread.next_waiter_ = std::exchange(semaphores_[semaphore].first_waiter, &thread);
  while (thread.blocked_ != nullptr && !fault_) sleep(thread);
  thread.blocked_ = nullptr;
}

void Synchroniser::wake_waiters(Semaphore& semaphore, const Thread& signaller) {
  if (fault_) return;  // they have left without taking themselves off the list
  for (Thread* waiter = std::exchange(semaphore.first_waiter, nullptr); waiter != nullptr;
       waiter = waiter->next_waiter_) {
    waiter->blocked_ = nullptr;
    waiter->woken_by = &signaller;
    wake(*waiter);
  }
}

void Synchroniser::abort(FaultReport fault) {
  if (fault_) return;
  fault_ = std::move(fault);
  for (Thread* thread : threads_) wake(*thread);
}

std::string Synchroniser::name_of(const Thread& thread) const {
  return engine_name(thread.core, thread.queue, cores_);
}

FaultReport Synchroniser::describe_deadlock() const {
  FaultReport report{VP_NPU_FAULT_DEADLOCK, 0, "deadlock: nothing is running, and"};
  const Thread* oldest = nullptr;
  for (const Thread* thread : threads_) {
    if (thread->blocked_ == nullptr) continue;
    report.detail +=
        fmt::format("{} {} waits for s{} at offset {:#x}", oldest == nullptr ? "" : ",",
                    name_of(*thread), thread->semaphore_, thread->blocked_->offset);
    if (oldest == nullptr || thread->issued_ < oldest->issued_) {
      oldest = thread;
      report.offset = thread->blocked_->offset;
    }
  }
  return report;
}

}  // namespace vp_npu

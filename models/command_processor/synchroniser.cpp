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

bool Synchroniser::take(Thread& thread, const Command& command, const sc_core::sc_time& issued) {
  for (const SemaphoreUse& use : command.instruction->waits) {
    Semaphore& semaphore = semaphores_[use.id];
    while (semaphore.count < use.count && !fault_) {
      thread.blocked_ = &command;
      thread.issued_ = issued;
      thread.semaphore_ = use.id;
      thread.next_waiter_ = std::exchange(semaphore.first_waiter, &thread);
      while (thread.blocked_ != nullptr && !fault_) sleep(thread);
      thread.blocked_ = nullptr;
    }
    semaphore.count -= use.count;
  }
  return !fault_;
}

void Synchroniser::give(const Thread& signaller, const Instruction& instruction) {
  if (fault_) return;  // the waiters have left without taking themselves off the lists
  for (const SemaphoreUse& use : instruction.signals) {
    Semaphore& semaphore = semaphores_[use.id];
    semaphore.count += use.count;
    for (Thread* waiter = std::exchange(semaphore.first_waiter, nullptr); waiter != nullptr;
         waiter = waiter->next_waiter_) {
      waiter->blocked_ = nullptr;
      waiter->woken_by = &signaller;
      wake(*waiter);
    }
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

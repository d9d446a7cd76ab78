#include "models/command_processor/synchroniser.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <utility>

namespace vp_npu {

void Synchroniser::add_thread(Actor& actor, Scheduler::Task& task) {
  actors_.push_back(&actor);
  actor.task_ = &task;
  scheduler_.add_thread(task);
  ++awake_;
}

void Synchroniser::add_task(Actor& actor, Scheduler::Task& task, const std::string& name) {
  actors_.push_back(&actor);
  actor.task_ = &task;
  actor.asleep_ = true;
  scheduler_.add(task, name);
}

void Synchroniser::reset() {
  std::fill(semaphores_.begin(), semaphores_.end(), Semaphore{});
  fault_.reset();
}

void Synchroniser::wake_waiters(Semaphore& semaphore, const Actor& signaller) {
  if (fault_) return;  // they have left without taking themselves off the list
  for (Actor* waiter = std::exchange(semaphore.first_waiter, nullptr); waiter != nullptr;
       waiter = waiter->next_waiter_) {
    waiter->blocked_ = nullptr;
    waiter->woken_by = &signaller;
    wake(*waiter);
  }
}

void Synchroniser::abort(FaultReport fault) {
  if (fault_) return;
  fault_ = std::move(fault);
  for (Actor* actor : actors_) wake(*actor);
}

std::string Synchroniser::name_of(const Actor& actor) const {
  return engine_name(actor.core, actor.queue, cores_);
}

void Synchroniser::abort_for_deadlock() {
  FaultReport report{VP_NPU_FAULT_DEADLOCK, 0, "deadlock: nothing is running, and"};
  const Actor* oldest = nullptr;
  for (const Actor* actor : actors_) {
    if (actor->blocked_ == nullptr) continue;
    report.detail +=
        fmt::format("{} {} waits for s{} at offset {:#x}", oldest == nullptr ? "" : ",",
                    name_of(*actor), actor->semaphore_, actor->blocked_->offset);
    if (oldest == nullptr || actor->issued_ < oldest->issued_) {
      oldest = actor;
      report.offset = actor->blocked_->offset;
    }
  }
  abort(std::move(report));
}

}  // namespace vp_npu

// What the sequencers and queues of all cores share: the semaphores, the first fault, and the count
// of those that are awake. All asleep is a deadlock.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <systemc>
#include <utility>
#include <vector>

#include "models/command_processor/launch_control.hpp"
#include "models/command_processor/scheduler.hpp"
#include "models/probe/listener.hpp"

namespace vp_npu {

class Synchroniser {
 public:
  // A sequencer's thread or a queue's task, which can sleep until another of ours wakes it.
  struct Actor {
    int core = 0;
    QueueId queue = kSequencerQueue;
    const Actor* woken_by = this;  // the last to signal a semaphore that it was waiting for

   private:
    friend class Synchroniser;

    Scheduler::Task* task_ = nullptr;
    bool asleep_ = false;
    std::size_t waits_taken_ = 0;       // of its present command
    const Command* blocked_ = nullptr;  // while it waits for a semaphore, like the next three
    sc_core::sc_time issued_;
    std::uint16_t semaphore_ = 0;
    Actor* next_waiter_ = nullptr;
  };

  Synchroniser(int cores, const Clock& clock)
      : cores_(cores), clock_(clock), scheduler_(clock), semaphores_(kSemaphores) {}

  Scheduler& scheduler() { return scheduler_; }

  // During elaboration. A thread starts awake, and a task asleep.
  void add_thread(Actor& actor, Scheduler::Task& task);
  void add_task(Actor& actor, Scheduler::Task& task, const std::string& name);
  void reset();  // before a launch

  // For a thread. May return early, so callers check their condition again.
  void sleep(Actor& actor) {
    if (fall_asleep(actor)) Scheduler::await_turn(*actor.task_);
  }
  void sleep_until(Actor& actor, const sc_core::sc_time& time) {
    scheduler_.schedule(*actor.task_, time);
    Scheduler::await_turn(*actor.task_);
  }
  // For a task, which then ends its step. False if it is the last one awake, which is a fault.
  bool fall_asleep(Actor& actor) {
    if (awake_ == 1 && !fault_) {
      abort_for_deadlock();
      return false;
    }
    --awake_;
    actor.asleep_ = true;
    return true;
  }
  void wake(Actor& actor) {
    if (!actor.asleep_) return;
    ++awake_;
    actor.asleep_ = false;
    scheduler_.schedule(*actor.task_, clock_.now());
  }

  // Takes the command's waits in turn. If this gives false, the actor sleeps and then calls again.
  // After a fault nothing has to wait.
  bool take(Actor& actor, const Command& command, const sc_core::sc_time& issued) {
    const std::vector<SemaphoreUse>& waits = command.instruction->waits;
    for (std::size_t index = actor.waits_taken_; index < waits.size(); ++index) {
      const SemaphoreUse use = waits[index];
      Semaphore& semaphore = semaphores_[use.id];
      if (semaphore.count < use.count && !fault_) {
        if (actor.blocked_ == nullptr) enlist(actor, use.id, command, issued);
        actor.waits_taken_ = index;
        return false;
      }
      semaphore.count -= use.count;
    }
    actor.waits_taken_ = 0;
    actor.blocked_ = nullptr;
    return true;
  }

  void give(const Actor& signaller, const Instruction& instruction) {
    for (const SemaphoreUse& use : instruction.signals) {
      Semaphore& semaphore = semaphores_[use.id];
      semaphore.count += use.count;
      if (semaphore.first_waiter != nullptr) wake_waiters(semaphore, signaller);
    }
  }

  // Wakes every actor, to drop the commands that have not started. Only the first fault is kept.
  void abort(FaultReport fault);
  const std::optional<FaultReport>& fault() const { return fault_; }

  std::string name_of(const Actor& actor) const;

 private:
  struct Semaphore {
    std::int64_t count = 0;
    Actor* first_waiter = nullptr;
  };

  void enlist(Actor& actor, std::uint16_t semaphore, const Command& command,
              const sc_core::sc_time& issued) {
    actor.blocked_ = &command;
    actor.issued_ = issued;
    actor.semaphore_ = semaphore;
    actor.next_waiter_ = std::exchange(semaphores_[semaphore].first_waiter, &actor);
  }
  void wake_waiters(Semaphore& semaphore, const Actor& signaller);
  void abort_for_deadlock();

  int cores_;
  const Clock& clock_;
  Scheduler scheduler_;
  std::vector<Actor*> actors_;
  std::vector<Semaphore> semaphores_;
  int awake_ = 0;
  std::optional<FaultReport> fault_;
};

}  // namespace vp_npu

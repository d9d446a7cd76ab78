// What the threads of all cores share: the semaphores, the first fault, and the count of those that
// are awake. All asleep is a deadlock.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <systemc>
#include <vector>

#include "models/command_processor/launch_control.hpp"
#include "models/probe/listener.hpp"

namespace vp_npu {

class Synchroniser {
 public:
  // A queue's or a sequencer's thread, which can sleep until another of ours wakes it.
  struct Thread {
    int core = 0;
    QueueId queue = kSequencerQueue;
    const Thread* woken_by = this;  // the last to signal a semaphore that it was waiting for

   private:
    friend class Synchroniser;

    sc_core::sc_event alarm_;
    bool asleep_ = false;
    const Command* blocked_ = nullptr;  // while it waits for a semaphore, like the next three
    sc_core::sc_time issued_;
    std::uint16_t semaphore_ = 0;
    Thread* next_waiter_ = nullptr;
  };

  explicit Synchroniser(int cores) : cores_(cores), semaphores_(kSemaphores) {}

  // During elaboration. A thread starts awake.
  void add(Thread& thread);
  void reset();  // before a launch

  // May return early, so callers check their condition again.
  void sleep(Thread& thread);
  void wake(Thread& thread) {
    if (!thread.asleep_) return;
    ++awake_;
    thread.asleep_ = false;
    thread.alarm_.notify();
  }

  // Takes the command's waits in turn. False after a fault.
  bool take(Thread& thread, const Command& command, const sc_core::sc_time& issued) {
    for (const SemaphoreUse& use : command.instruction->waits) {
      while (semaphores_[use.id].count < use.count && !fault_)
        await_signal(thread, use.id, command, issued);
      semaphores_[use.id].count -= use.count;
    }
    return !fault_;
  }

  void give(const Thread& signaller, const Instruction& instruction) {
    for (const SemaphoreUse& use : instruction.signals) {
      Semaphore& semaphore = semaphores_[use.id];
      semaphore.count += use.count;
      if (semaphore.first_waiter != nullptr) wake_waiters(semaphore, signaller);
    }
  }

  // Wakes every thread, to drop the commands that have not started. Only the first fault is kept.
  void abort(FaultReport fault);
  const std::optional<FaultReport>& fault() const { return fault_; }

  std::string name_of(const Thread& thread) const;

 private:
  struct Semaphore {
    std::int64_t count = 0;
    Thread* first_waiter = nullptr;
  };

  void await_signal(Thread& thread, std::uint16_t semaphore, const Command& command,
                    const sc_core::sc_time& issued);
  void wake_waiters(Semaphore& semaphore, const Thread& signaller);
  FaultReport describe_deadlock() const;

  int cores_;
  std::vector<Thread*> threads_;
  std::vector<Semaphore> semaphores_;
  int awake_ = 0;
  std::optional<FaultReport> fault_;
};

}  // namespace vp_npu

// Runs tasks that proceed in steps, such as the engines' queues.
//
// Usually each task has a thread, in which its steps may wait. Where the clock may run ahead they
// never do, and all tasks share one thread. That takes their steps in the order of time, for as
// long as no other process is due. No process can tell, and a step costs neither an event nor a
// switch of thread.
#pragma once

#include <string>
#include <systemc>

#include "models/common/clock.hpp"

namespace vp_npu {

class Scheduler {
 public:
  class Task {
   public:
    virtual ~Task() = default;

   private:
    friend class Scheduler;

    virtual void step() = 0;

    sc_core::sc_event alarm_;  // of its own thread
    sc_core::sc_time due_;     // on the agenda, like the next
    Task* next_ = nullptr;
  };

  explicit Scheduler(const Clock& clock);
  void add(Task& task, const std::string& name);  // at the end of elaboration

  bool runs_ahead() const { return clock_.may_run_ahead_; }

  // For a task that has no step due.
  void schedule(Task& task, const sc_core::sc_time& due) {
    if (!is_stepping_) return schedule_from_kernel(task, due);
    add_to_agenda(task, due);
  }

  // Notifies a process of the kernel at the clock's present time.
  void notify(sc_core::sc_event& event);

 private:
  static void notify_at(sc_core::sc_event& event, const sc_core::sc_time& time);

  // After those that are due at the same time.
  void add_to_agenda(Task& task, const sc_core::sc_time& due) {
    Task** place = &agenda_;
    while (*place != nullptr && (*place)->due_ <= due) place = &(*place)->next_;
    task.due_ = due;
    task.next_ = *place;
    *place = &task;
  }

  void schedule_from_kernel(Task& task, sc_core::sc_time due);
  void serve_agenda();
  void run_ahead();

  const Clock& clock_;
  bool is_stepping_ = false;
  Task* agenda_ = nullptr;      // the earliest first
  sc_core::sc_time step_time_;  // what the clock shows during a step
  sc_core::sc_time horizon_;    // the last time at which a step precedes all other processes
  sc_core::sc_event alarm_;
};

}  // namespace vp_npu

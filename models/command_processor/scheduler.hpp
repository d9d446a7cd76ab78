// Gives the sequencers and the engines' queues their turns: in the order of time, and at equal
// times in the order in which they were added. So no result depends on how the kernel breaks ties.
//
// Usually each task has a thread, in which its steps may wait. Where the clock may run ahead, a
// queue's steps never do, and the scheduler takes them itself for as long as no other process is
// due. No process can tell, and a step costs neither an event nor a switch of thread.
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

    virtual void step() {}

    sc_core::sc_time due_;  // on the agenda, like the next
    Task* next_ = nullptr;
    int rank_ = 0;
    bool has_thread_ = false;
    sc_core::sc_event turn_;  // for that thread
  };

  explicit Scheduler(const Clock& clock);

  // At the end of elaboration. The second is for a thread that calls `await_turn` itself.
  void add(Task& task, const std::string& name);
  void add_thread(Task& task);

  bool runs_ahead() const { return clock_.may_run_ahead_; }

  // For a task that has no turn due. One that has waited for anything else comes back this way.
  void schedule(Task& task, const sc_core::sc_time& due) {
    Task** place = &agenda_;
    while (*place != nullptr && precedes(**place, due, task.rank_)) place = &(*place)->next_;
    task.due_ = due;
    task.next_ = *place;
    *place = &task;
    if (!is_stepping_) set_alarm();
  }

  static void await_turn(Task& task) { sc_core::wait(task.turn_); }

 private:
  static bool precedes(const Task& task, const sc_core::sc_time& due, int rank) {
    return task.due_ < due || (task.due_ == due && task.rank_ < rank);
  }

  void set_alarm();
  void give_turns();
  void run_ahead();

  const Clock& clock_;
  int tasks_ = 0;
  bool is_stepping_ = false;
  Task* agenda_ = nullptr;      // the earliest first
  sc_core::sc_time step_time_;  // what the clock shows during a step
  sc_core::sc_time last_alarm_;
  sc_core::sc_event alarm_;
};

}  // namespace vp_npu

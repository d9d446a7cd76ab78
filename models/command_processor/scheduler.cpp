#include "models/command_processor/scheduler.hpp"

#include <algorithm>
#include <utility>

namespace vp_npu {

using sc_core::sc_time;
using sc_core::sc_time_stamp;

Scheduler::Scheduler(const Clock& clock) : clock_(clock) {
  sc_core::sc_spawn_options options;
  options.spawn_method();
  options.dont_initialize();
  options.set_sensitivity(&alarm_);
  sc_core::sc_spawn([this] { give_turns(); }, "scheduler", &options);
}

void Scheduler::add(Task& task, const std::string& name) {
  add_thread(task);
  task.has_thread_ = !runs_ahead();
  if (runs_ahead()) return;
  const auto serve = [&task] {
    for (;;) {
      await_turn(task);
      task.step();
    }
  };
  sc_core::sc_spawn(serve, name.c_str());
}

void Scheduler::add_thread(Task& task) {
  task.rank_ = tasks_++;
  task.has_thread_ = true;
}

// A turn that is due now comes a delta cycle later, when the running thread has ended its own.
[[gnu::noinline]] void Scheduler::set_alarm() {
  if (agenda_ != nullptr) alarm_.notify(agenda_->due_ - sc_time_stamp());
}

void Scheduler::give_turns() {
  // The threads that the kernel wakes at this time join the agenda first.
  if (std::exchange(last_alarm_, sc_time_stamp()) != sc_time_stamp())
    return alarm_.notify(sc_core::SC_ZERO_TIME);
  if (runs_ahead()) run_ahead();
  if (agenda_ != nullptr && agenda_->due_ == sc_time_stamp())
    std::exchange(agenda_, agenda_->next_)->turn_.notify();
  set_alarm();
}

void Scheduler::run_ahead() {
  const sc_time tick = sc_core::sc_get_time_resolution();
  const sc_time horizon =
      sc_time_stamp() + std::max(sc_core::sc_time_to_pending_activity(), tick) - tick;
  is_stepping_ = true;
  clock_.now_ = &step_time_;
  while (agenda_ != nullptr && agenda_->due_ <= horizon && !agenda_->has_thread_) {
    Task& task = *agenda_;
    agenda_ = task.next_;
    step_time_ = task.due_;
    task.step();
  }
  clock_.now_ = &sc_time_stamp();
  is_stepping_ = false;
}

}  // namespace vp_npu

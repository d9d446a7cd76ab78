#include "models/command_processor/scheduler.hpp"

#include <algorithm>

namespace vp_npu {

using sc_core::sc_time;
using sc_core::sc_time_stamp;

Scheduler::Scheduler(const Clock& clock) : clock_(clock) {
  sc_core::sc_spawn([this] { serve_agenda(); }, "scheduler");
}

void Scheduler::add(Task& task, const std::string& name) {
  if (runs_ahead()) return;
  const auto serve = [&task] {
    for (;;) {
      sc_core::wait(task.alarm_);
      task.step();
    }
  };
  sc_core::sc_spawn(serve, name.c_str());
}

void Scheduler::notify(sc_core::sc_event& event) {
  horizon_ = clock_.now();
  notify_at(event, horizon_);
}

void Scheduler::notify_at(sc_core::sc_event& event, const sc_time& time) {
  if (time > sc_time_stamp()) {
    event.notify(time - sc_time_stamp());
  } else {
    event.notify();
  }
}

[[gnu::noinline]] void Scheduler::schedule_from_kernel(Task& task, sc_time due) {
  if (!runs_ahead()) return notify_at(task.alarm_, due);
  add_to_agenda(task, due);
  notify_at(alarm_, due);
}

void Scheduler::serve_agenda() {
  for (;;) {
    if (agenda_ != nullptr) notify_at(alarm_, agenda_->due_);
    sc_core::wait(alarm_);
    run_ahead();
  }
}

void Scheduler::run_ahead() {
  const sc_time began = sc_time_stamp();
  const sc_time tick = sc_core::sc_get_time_resolution();
  horizon_ = began + std::max(sc_core::sc_time_to_pending_activity(), tick) - tick;
  is_stepping_ = true;
  clock_.now_ = &step_time_;
  while (agenda_ != nullptr && agenda_->due_ <= horizon_) {
    Task& task = *agenda_;
    agenda_ = task.next_;
    step_time_ = task.due_;
    task.step();
  }
  clock_.now_ = &sc_time_stamp();
  is_stepping_ = false;
  if (sc_time_stamp() != began)
    SC_REPORT_ERROR("vp_npu/scheduler", "a listener waited while the NPU ran ahead of the kernel");
}

}  // namespace vp_npu

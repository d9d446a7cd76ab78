#include "models/command_processor/engine_queues.hpp"

#include <fmt/core.h>

#include "models/common/command_extension.hpp"
#include "models/probe/probe.hpp"

namespace vp_npu {

EngineQueues::EngineQueues(Synchroniser& synchroniser, Synchroniser::Actor& sequencer,
                           std::size_t depth, const Clock& clock, Probe& probe)
    : synchroniser_(synchroniser),
      sequencer_(sequencer),
      depth_(depth),
      clock_(clock),
      probe_(probe) {}

EngineQueues::Queue::Queue(EngineQueues& all, Engine& its_engine)
    : owner(all), engine(its_engine), slots(all.depth_), extension(new CommandExtension) {
  execution.core = actor.core = all.sequencer_.core;
  actor.queue = static_cast<QueueId>(all.size());
  extension->must_not_wait = all.synchroniser_.scheduler().runs_ahead();
  payload.set_command(tlm::TLM_IGNORE_COMMAND);
  payload.set_extension(extension);
}

void EngineQueues::add_engine(Engine& engine) {
  Queue& queue = *queues_.emplace_back(std::make_unique<Queue>(*this, engine));
  synchroniser_.add_task(
      queue.actor, queue,
      fmt::format("core{}_{}_queue", sequencer_.core, queue_name(queue.actor.queue)));
}

void EngineQueues::await_room(const std::function<bool()>& refill) {
  refill_ = &refill;
  while (awaited_queue_ != kNothing && !synchroniser_.fault()) synchroniser_.sleep(sequencer_);
  awaited_queue_ = kNothing;
}

void EngineQueues::drain() {
  while (queued_ > 0) synchroniser_.sleep(sequencer_);
}

void EngineQueues::Queue::step() {
  for (;;) {
    if (stage == Stage::kEngine && !owner.finish(*this)) return;
    if (stage == Stage::kIssue && !owner.await_issue(*this)) return;
    if (stage == Stage::kSignals && !owner.start(*this)) return;
  }
}

inline bool EngineQueues::await_issue(Queue& queue) {
  if (state_.queue_depths[queue.actor.queue] == 0) return !synchroniser_.fall_asleep(queue.actor);
  if (queue.head->issued > clock_.now()) {
    synchroniser_.scheduler().schedule(queue, queue.head->issued);
    return false;
  }
  queue.at_head = clock_.now_ps();
  queue.stage = Stage::kSignals;
  return true;
}

inline bool EngineQueues::start(Queue& queue) {
  const Command& command = queue.head->command;
  if (!synchroniser_.take(queue.actor, command, queue.head->issued))
    return !synchroniser_.fall_asleep(queue.actor);
  if (synchroniser_.fault()) return drop(queue);
  Execution& execution = queue.execution;
  execution.command = &command;
  execution.start = execution.end = clock_.now_ps();
  execution.blocked = execution.start - queue.at_head;
  execution.blocked_by = queue.actor.woken_by->queue;
  execution.blocked_by_core = queue.actor.woken_by->core;
  probe_.emit(&Listener::command_started, execution, state_);

  queue.stage = Stage::kEngine;
  CommandExtension& extension = *queue.extension;
  if (command.opcode() == Opcode::kSync) {
    extension.work = {};
    return true;
  }
  extension.command = &command;
  if (extension.must_not_wait) extension.kinship = queue.head->kinship;
  queue.payload.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
  sc_core::sc_time delay;
  const sc_core::sc_time called = clock_.now();
  queue.engine.b_transport(queue.payload, delay);
  if (!queue.payload.is_response_ok()) {
    report_refusal(queue);
    return drop(queue);
  }
  return continue_from(called, queue, delay);
}

inline bool EngineQueues::finish(Queue& queue) {
  CommandExtension& extension = *queue.extension;
  if (extension.unsettled != nullptr &&
      !continue_from(clock_.now(), queue, extension.unsettled->time_left(extension))) {
    return false;
  }
  Execution& execution = queue.execution;
  execution.work = extension.work;
  if (execution.command->opcode() != Opcode::kSync) execution.end = clock_.now_ps();
  synchroniser_.give(queue.actor, *execution.command->instruction);
  pop(queue);  // the slot stays intact until the room is offered
  probe_.emit(&Listener::command_finished, execution, state_);
  offer_room(queue);
  return true;
}

inline bool EngineQueues::continue_from(const sc_core::sc_time& turn, Queue& queue,
                                        const sc_core::sc_time& delay) {
  const sc_core::sc_time end = clock_.now() + delay;
  if (end == turn) return true;
  synchroniser_.scheduler().schedule(queue, end);
  return false;
}

[[gnu::cold]] void EngineQueues::report_refusal(Queue& queue) {
  const Command& command = queue.head->command;
  const DeviceFault fault =
      std::exchange(queue.extension->fault, std::nullopt)
          .value_or(DeviceFault(VP_NPU_FAULT_BAD_COMMAND, "the engine refused it"));
  synchroniser_.abort({fault.code(), command.offset,
                       fmt::format("{} on {}: {}", info_of(command.opcode()).name,
                                   synchroniser_.name_of(queue.actor), fault.what())});
}

[[gnu::cold]] bool EngineQueues::drop(Queue& queue) {
  pop(queue);
  offer_room(queue);
  return true;
}

inline void EngineQueues::pop(Queue& queue) {
  queue.head = queue.after(queue.head);
  queue.stage = Stage::kIssue;
  --state_.queue_depths[queue.actor.queue];
  --queued_;
}

inline void EngineQueues::offer_room(const Queue& queue) {
  if (awaited_queue_ == queue.actor.queue) {
    if (!synchroniser_.fault() && (*refill_)()) return;
    awaited_queue_ = kNothing;
    synchroniser_.wake(sequencer_);
  } else if (queued_ == 0) {
    synchroniser_.wake(sequencer_);
  }
}

}  // namespace vp_npu

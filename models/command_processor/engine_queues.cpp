#include "models/command_processor/engine_queues.hpp"

#include <algorithm>
#include <fmt/core.h>

#include "models/common/clock.hpp"
#include "models/common/command_extension.hpp"
#include "models/probe/probe.hpp"

namespace vp_npu {

EngineQueues::EngineQueues(std::size_t depth, const Clock& clock, Probe& probe)
    : depth_(depth), clock_(clock), probe_(probe), semaphores_(kSemaphores) {}

void EngineQueues::add_engine(Engine& engine) {
  Queue& queue = *queues_.emplace_back(std::make_unique<Queue>());
  queue.id = static_cast<QueueId>(queues_.size() - 1);
  queue.engine = &engine;
  queue.slots.resize(depth_);
  ++awake_;
  sc_core::sc_spawn([this, &queue] { serve(queue); }, (queue_name(queue.id) + "_queue").c_str());
}

void EngineQueues::reset() {
  std::fill(semaphores_.begin(), semaphores_.end(), 0);
  fault_.reset();
}

Command* EngineQueues::reserve(QueueId id) {
  awaited_queue_ = id;
  while (state_.queue_depths[id] == depth_ && !fault_) sleep(sequencer_);
  awaited_queue_ = kNothing;
  Queue& queue = *queues_[id];
  return fault_ ? nullptr : &queue.slots[queue.tail].command;
}

void EngineQueues::push(QueueId id, const sc_core::sc_time& issued) {
  Queue& queue = *queues_[id];
  Slot& slot = queue.slots[queue.tail];
  slot.issued = issued;
  state_.program_counter = slot.command.offset;
  if (++queue.tail == depth_) queue.tail = 0;
  ++queued_;
  if (++state_.queue_depths[id] == 1) wake(queue);
}

void EngineQueues::drain() {
  while (queued_ > 0) sleep(sequencer_);
}

void EngineQueues::abort(FaultReport fault) {
  if (fault_) return;
  fault_ = std::move(fault);
  for (const auto& queue : queues_) wake(*queue);
  wake(sequencer_);
}

void EngineQueues::serve(Queue& queue) {
  auto* extension = new CommandExtension;  // the payload frees it
  tlm::tlm_generic_payload payload;
  payload.set_command(tlm::TLM_IGNORE_COMMAND);
  payload.set_extension(extension);
  for (;;) {
    while (state_.queue_depths[queue.id] == 0) sleep(queue);
    run(queue, payload, *extension);
  }
}

void EngineQueues::run(Queue& queue, tlm::tlm_generic_payload& payload,
                       CommandExtension& extension) {
  const Slot& slot = queue.slots[queue.head];
  const Instruction& instruction = *slot.command.instruction;
  if (slot.issued > sc_core::sc_time_stamp()) sc_core::wait(slot.issued - sc_core::sc_time_stamp());

  const Picoseconds at_head = clock_.now_ps();
  if (!take_semaphores(queue, instruction)) return pop(queue);
  Execution execution{&slot.command};
  execution.start = execution.end = clock_.now_ps();
  execution.blocked = execution.start - at_head;
  execution.blocked_by = queue.woken_by;
  probe_.emit(&Listener::command_started, execution, state_);

  if (instruction.opcode != Opcode::kSync) {
    extension.command = &slot.command;
    extension.work = {};
    payload.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
    sc_core::sc_time delay;
    queue.engine->b_transport(payload, delay);
    if (!payload.is_response_ok()) {
      const DeviceFault fault =
          extension.fault.value_or(DeviceFault(VP_NPU_FAULT_BAD_COMMAND, "the engine refused it"));
      extension.fault.reset();
      abort({fault.code(), slot.command.offset,
             fmt::format("{} on {}: {}", info_of(instruction.opcode).name, queue_name(queue.id),
                         fault.what())});
      return pop(queue);
    }
    if (delay != sc_core::SC_ZERO_TIME) sc_core::wait(delay);
    execution.work = extension.work;
    execution.end = clock_.now_ps();
  }
  give_semaphores(queue, instruction);
  pop(queue);  // the slot stays intact until this thread next waits
  probe_.emit(&Listener::command_finished, execution, state_);
}

bool EngineQueues::take_semaphores(Queue& queue, const Instruction& instruction) {
  for (const SemaphoreUse& use : instruction.waits) {
    queue.awaited_semaphore = use.id;
    while (semaphores_[use.id] < use.count && !fault_) sleep(queue);
    semaphores_[use.id] -= use.count;
  }
  queue.awaited_semaphore = kNothing;
  return !fault_;
}

void EngineQueues::give_semaphores(const Queue& signaller, const Instruction& instruction) {
  for (const SemaphoreUse& use : instruction.signals) {
    semaphores_[use.id] += use.count;
    for (const auto& queue : queues_) {
      if (queue->awaited_semaphore != use.id) continue;
      queue->woken_by = signaller.id;
      wake(*queue);
    }
  }
}

void EngineQueues::pop(Queue& queue) {
  if (++queue.head == depth_) queue.head = 0;
  --state_.queue_depths[queue.id];
  if (--queued_ == 0 || awaited_queue_ == queue.id) wake(sequencer_);
}

void EngineQueues::sleep(Sleeper& sleeper) {
  if (awake_ == 1 && !fault_) return abort(describe_deadlock());
  --awake_;
  sleeper.asleep = true;
  sc_core::wait(sleeper.alarm);
}

void EngineQueues::wake(Sleeper& sleeper) {
  if (!sleeper.asleep) return;
  ++awake_;
  sleeper.asleep = false;
  sleeper.alarm.notify();
}

FaultReport EngineQueues::describe_deadlock() const {
  FaultReport report{VP_NPU_FAULT_DEADLOCK, 0, "deadlock: nothing is running, and"};
  std::uint64_t oldest = UINT64_MAX;
  for (const auto& queue : queues_) {
    if (queue->awaited_semaphore == kNothing) continue;
    const Command& command = queue->slots[queue->head].command;
    report.detail +=
        fmt::format("{} {} waits for s{} at offset {:#x}", oldest == UINT64_MAX ? "" : ",",
                    queue_name(queue->id), queue->awaited_semaphore, command.offset);
    if (command.sequence < oldest) {
      oldest = command.sequence;
      report.offset = command.offset;
    }
  }
  return report;
}

}  // namespace vp_npu

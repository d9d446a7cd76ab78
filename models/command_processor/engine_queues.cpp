#include "models/command_processor/engine_queues.hpp"

#include <algorithm>
#include <fmt/core.h>

#include "models/common/clock.hpp"
#include "models/common/command_extension.hpp"
#include "models/probe/probe.hpp"

namespace vp_npu {

EngineQueues::EngineQueues(Synchroniser& synchroniser, Synchroniser::Thread& sequencer,
                           std::size_t depth, const Clock& clock, Probe& probe)
    : synchroniser_(synchroniser),
      sequencer_(sequencer),
      depth_(depth),
      clock_(clock),
      probe_(probe) {}

void EngineQueues::add_engine(Engine& engine) {
  Queue& queue = *queues_.emplace_back(std::make_unique<Queue>());
  queue.thread.core = sequencer_.core;
  queue.thread.queue = static_cast<QueueId>(queues_.size() - 1);
  queue.engine = &engine;
  queue.slots.resize(depth_);
  synchroniser_.add(queue.thread);
  const std::string name =
      fmt::format("core{}_{}_queue", sequencer_.core, queue_name(queue.thread.queue));
  sc_core::sc_spawn([this, &queue] { serve(queue); }, name.c_str());
}

void EngineQueues::await_room(const std::function<bool()>& refill) {
  refill_ = &refill;
  while (awaited_queue_ != kNothing && !synchroniser_.fault()) synchroniser_.sleep(sequencer_);
  awaited_queue_ = kNothing;
}

void EngineQueues::push(QueueId id, const sc_core::sc_time& issued) {
  Queue& queue = *queues_[id];
  Slot& slot = queue.slots[queue.tail];
  slot.issued = issued;
  state_.program_counter = slot.command.offset;
  if (++queue.tail == depth_) queue.tail = 0;
  ++queued_;
  if (++state_.queue_depths[id] == 1) synchroniser_.wake(queue.thread);
}

void EngineQueues::drain() {
  while (queued_ > 0) synchroniser_.sleep(sequencer_);
}

void EngineQueues::serve(Queue& queue) {
  auto* extension = new CommandExtension;  // the payload frees it
  tlm::tlm_generic_payload payload;
  payload.set_command(tlm::TLM_IGNORE_COMMAND);
  payload.set_extension(extension);
  for (;;) {
    while (state_.queue_depths[queue.thread.queue] == 0) synchroniser_.sleep(queue.thread);
    run(queue, payload, *extension);
    offer_room(queue);
  }
}

void EngineQueues::run(Queue& queue, tlm::tlm_generic_payload& payload,
                       CommandExtension& extension) {
  const Slot& slot = queue.slots[queue.head];
  const Instruction& instruction = *slot.command.instruction;
  const sc_core::sc_time& now = clock_.now();
  if (slot.issued > now) sc_core::wait(slot.issued - now);

  const Picoseconds at_head = clock_.to_ps(std::max(slot.issued, now));
  if (!synchroniser_.take(queue.thread, slot.command, slot.issued)) return pop(queue);
  Execution execution{&slot.command, queue.thread.core};
  execution.start = execution.end = instruction.waits.empty() ? at_head : clock_.now_ps();
  execution.blocked = execution.start - at_head;
  execution.blocked_by = queue.thread.woken_by->queue;
  execution.blocked_by_core = queue.thread.woken_by->core;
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
      synchroniser_.abort({fault.code(), slot.command.offset,
                           fmt::format("{} on {}: {}", info_of(instruction.opcode).name,
                                       synchroniser_.name_of(queue.thread), fault.what())});
      return pop(queue);
    }
    if (delay != sc_core::SC_ZERO_TIME) sc_core::wait(delay);
    execution.work = extension.work;
    execution.end = clock_.now_ps();
  }
  synchroniser_.give(queue.thread, instruction);
  pop(queue);  // the slot stays intact until the room is offered
  probe_.emit(&Listener::command_finished, execution, state_);
}

void EngineQueues::pop(Queue& queue) {
  if (++queue.head == depth_) queue.head = 0;
  --state_.queue_depths[queue.thread.queue];
  --queued_;
}

void EngineQueues::offer_room(const Queue& queue) {
  if (awaited_queue_ == queue.thread.queue) {
    if (!synchroniser_.fault() && (*refill_)()) return;
    awaited_queue_ = kNothing;
    synchroniser_.wake(sequencer_);
  } else if (queued_ == 0) {
    synchroniser_.wake(sequencer_);
  }
}

}  // namespace vp_npu

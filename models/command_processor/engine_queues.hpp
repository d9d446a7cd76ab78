// A core's command queues. Each is a task that runs its commands in order on one engine; the
// sequencer fills them.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <systemc>
#include <tlm>
#include <vector>

#include "models/arch/isa/prepared_instruction.hpp"
#include "models/command_processor/synchroniser.hpp"

namespace vp_npu {

class Probe;
struct CommandExtension;

class EngineQueues {
 public:
  using Engine = tlm::tlm_blocking_transport_if<>;

  EngineQueues(Synchroniser& synchroniser, Synchroniser::Actor& sequencer, std::size_t depth,
               const Clock& clock, Probe& probe);

  // During elaboration, in the order of the queue ids.
  void add_engine(Engine& engine);
  std::size_t size() const { return queues_.size(); }

  // For the sequencer:

  // The place for the instruction's command, with its constant fields. If it is null, the sequencer
  // now waits for that queue.
  Command* reserve(const PreparedInstruction& prepared) {
    const QueueId id = prepared.instruction.queue;
    awaited_queue_ = state_.queue_depths[id] == depth_ ? id : kNothing;
    if (awaited_queue_ != kNothing) return nullptr;
    Slot& slot = *queues_[id]->tail;
    if (slot.kinship.serial != prepared.kinship.serial) {
      slot.kinship = prepared.kinship;
      std::copy_n(prepared.constants.begin(), prepared.field_count, slot.command.fields.begin());
    }
    return &slot.command;
  }
  // When there is room, the queue's task calls `refill`, which spares two switches of thread for
  // most commands. This returns once that gives false, or after a fault.
  void await_room(const std::function<bool()>& refill);
  // The reserved command may start at `issued`.
  void push(QueueId id, const sc_core::sc_time& issued) {
    Queue& queue = *queues_[id];
    queue.tail->issued = issued;
    state_.program_counter = queue.tail->command.offset;
    queue.tail = queue.after(queue.tail);
    ++queued_;
    if (++state_.queue_depths[id] == 1) synchroniser_.wake(queue.actor);
  }
  void drain();

 private:
  struct Slot {
    Kinship kinship;
    sc_core::sc_time issued;
    Command command;
  };

  // What the command at the head of a queue waits for.
  enum class Stage : std::uint8_t { kIssue, kSignals, kEngine };

  struct Queue final : Scheduler::Task {
    Queue(EngineQueues& all, Engine& its_engine);

    void step() override;
    Slot* after(Slot* slot) { return slot == &slots.back() ? slots.data() : slot + 1; }

    EngineQueues& owner;
    Engine& engine;
    std::vector<Slot> slots;
    Slot* head = slots.data();
    Slot* tail = slots.data();
    Stage stage = Stage::kIssue;
    Picoseconds at_head = 0;
    Execution execution;
    Synchroniser::Actor actor;
    CommandExtension* extension;  // the payload frees it
    tlm::tlm_generic_payload payload;
  };

  static constexpr int kNothing = -1;

  // One for each stage. These give false if the queue has to sleep or to let time pass.
  bool await_issue(Queue& queue);
  bool start(Queue& queue);
  bool finish(Queue& queue);
  bool continue_from(const sc_core::sc_time& turn, Queue& queue, const sc_core::sc_time& delay);
  bool drop(Queue& queue);

  void report_refusal(Queue& queue);
  void pop(Queue& queue);
  void offer_room(const Queue& queue);

  Synchroniser& synchroniser_;
  Synchroniser::Actor& sequencer_;
  std::size_t depth_;
  const Clock& clock_;
  Probe& probe_;
  std::vector<std::unique_ptr<Queue>> queues_;
  SequencerState state_;
  std::size_t queued_ = 0;
  int awaited_queue_ = kNothing;  // by the sequencer, for room
  const std::function<bool()>* refill_ = nullptr;
};

}  // namespace vp_npu

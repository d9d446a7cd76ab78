// A core's command queues. Each has a thread that runs its commands in order on one engine; the
// sequencer's thread fills them.
#pragma once

#include <functional>
#include <memory>
#include <systemc>
#include <tlm>
#include <vector>

#include "models/command_processor/synchroniser.hpp"

namespace vp_npu {

class Clock;
class Probe;
struct CommandExtension;

class EngineQueues {
 public:
  using Engine = tlm::tlm_blocking_transport_if<>;

  EngineQueues(Synchroniser& synchroniser, Synchroniser::Thread& sequencer, std::size_t depth,
               const Clock& clock, Probe& probe);

  // During elaboration, in the order of the queue ids.
  void add_engine(Engine& engine);
  std::size_t size() const { return queues_.size(); }

  // For the sequencer:

  // The place for the queue's next command. If it is null, the sequencer now waits for that queue.
  Command* reserve(QueueId id) {
    awaited_queue_ = state_.queue_depths[id] == depth_ ? id : kNothing;
    Queue& queue = *queues_[id];
    return awaited_queue_ == kNothing ? &queue.slots[queue.tail].command : nullptr;
  }
  // When there is room, the engine's thread calls `refill`, which spares two switches of thread for
  // most commands. This returns once that gives false, or after a fault.
  void await_room(const std::function<bool()>& refill);
  // The reserved command may start at `issued`.
  void push(QueueId id, const sc_core::sc_time& issued);
  void drain();

 private:
  struct Slot {
    Command command;
    sc_core::sc_time issued;
  };

  struct Queue {
    Synchroniser::Thread thread;
    Engine* engine = nullptr;
    std::vector<Slot> slots;
    std::size_t head = 0;
    std::size_t tail = 0;
  };

  static constexpr int kNothing = -1;

  void serve(Queue& queue);
  void run(Queue& queue, tlm::tlm_generic_payload& payload, CommandExtension& extension);
  void pop(Queue& queue);
  void offer_room(const Queue& queue);

  Synchroniser& synchroniser_;
  Synchroniser::Thread& sequencer_;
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

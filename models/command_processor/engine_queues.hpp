// A core's command queues. Each has a thread that runs its commands in order on one engine; the
// sequencer's thread fills them.
#pragma once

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

  // For the sequencer's thread:

  // Waits for room, and gives the place for the queue's next command; null after a fault.
  Command* reserve(QueueId id);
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

  Synchroniser& synchroniser_;
  Synchroniser::Thread& sequencer_;
  std::size_t depth_;
  const Clock& clock_;
  Probe& probe_;
  std::vector<std::unique_ptr<Queue>> queues_;
  SequencerState state_;
  std::size_t queued_ = 0;
  int awaited_queue_ = kNothing;  // by the sequencer, for room
};

}  // namespace vp_npu

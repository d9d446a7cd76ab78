// A core's command queues and the semaphores between them. Each queue has a thread that runs its
// commands in order on one engine; the sequencer's thread fills them.
#pragma once

#include <memory>
#include <optional>
#include <systemc>
#include <tlm>
#include <vector>

#include "models/command_processor/launch_control.hpp"
#include "models/probe/listener.hpp"

namespace vp_npu {

class Clock;
class Probe;
struct CommandExtension;

class EngineQueues {
 public:
  using Engine = tlm::tlm_blocking_transport_if<>;

  EngineQueues(std::size_t depth, const Clock& clock, Probe& probe);

  // During elaboration, in the order of the queue ids.
  void add_engine(Engine& engine);
  std::size_t size() const { return queues_.size(); }

  // For the sequencer's thread:
  void reset();  // before a launch

  // Waits for room, and gives the place for the queue's next command; null after a fault.
  Command* reserve(QueueId id);
  // The reserved command may start at `issued`.
  void push(QueueId id, const sc_core::sc_time& issued);
  void drain();

  // Drops all commands that have not started. Only the first fault is kept.
  void abort(FaultReport fault);
  const std::optional<FaultReport>& fault() const { return fault_; }

 private:
  // A thread that can sleep until another of ours wakes it. All asleep is a deadlock.
  struct Sleeper {
    sc_core::sc_event alarm;
    bool asleep = false;
  };

  struct Slot {
    Command command;
    sc_core::sc_time issued;
  };

  static constexpr int kNothing = -1;

  struct Queue : Sleeper {
    QueueId id = 0;
    Engine* engine = nullptr;
    std::vector<Slot> slots;
    std::size_t head = 0;
    std::size_t tail = 0;
    int awaited_semaphore = kNothing;
    QueueId woken_by = 0;
  };

  void serve(Queue& queue);
  void run(Queue& queue, tlm::tlm_generic_payload& payload, CommandExtension& extension);
  bool take_semaphores(Queue& queue, const Instruction& instruction);
  void give_semaphores(const Queue& signaller, const Instruction& instruction);
  void pop(Queue& queue);

  void sleep(Sleeper& sleeper);
  void wake(Sleeper& sleeper);
  FaultReport describe_deadlock() const;

  std::size_t depth_;
  const Clock& clock_;
  Probe& probe_;
  std::vector<std::unique_ptr<Queue>> queues_;
  std::vector<std::int64_t> semaphores_;
  SequencerState state_;
  std::size_t queued_ = 0;
  Sleeper sequencer_;
  int awaited_queue_ = kNothing;  // by the sequencer, for room
  int awake_ = 1;
  std::optional<FaultReport> fault_;
};

}  // namespace vp_npu

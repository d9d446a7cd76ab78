// Gives a listener the events that a command processor would, without a simulation.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "models/probe/listener.hpp"

namespace vp_npu::test {

constexpr QueueId kDma0 = kFirstDmaQueue;
constexpr QueueId kDma1 = kFirstDmaQueue + 1;
constexpr int kSyntheticQueues = 4;

struct Job {
  Instruction instruction;
  Command command{};
  Picoseconds duration = 1000;
  Work work;

  Job(Opcode opcode, QueueId queue) : instruction{opcode, queue} {}

  template <class Fields>
  Job(Opcode opcode, QueueId queue, const Fields& fields) : Job(opcode, queue) {
    std::memcpy(command.fields.data(), &fields, sizeof fields);
  }

  Job& wait(std::uint16_t id, std::uint16_t count = 1) {
    instruction.waits.push_back({id, count});
    return *this;
  }
  Job& signal(std::uint16_t id, std::uint16_t count = 1) {
    instruction.signals.push_back({id, count});
    return *this;
  }
  Job& lasting(Picoseconds time, const Work& done = {}) {
    duration = time;
    work = done;
    return *this;
  }
  Job& in(std::uint16_t operator_id, Scope scope = {}) {
    instruction.operator_id = operator_id;
    command.scope = scope;
    return *this;
  }
};

// Issuing takes no time, and queues are unlimited. The n-th command of a launch has offset 16 n.
class SyntheticRun {
 public:
  explicit SyntheticRun(Listener& listener) : listener_(listener) {}

  Picoseconds now() const { return now_; }

  void launch(std::string entry, std::vector<std::string> operators = {"control"}) {
    launch_ = {std::move(entry), std::move(operators), kSyntheticQueues};
    semaphores_.clear();
    state_ = {};
    listener_.launch_started(launch_, now_);
  }

  void issue(Job job) {
    job.command.sequence = ++sequence_;
    job.command.offset = state_.program_counter += 16;
    ++state_.queue_depths[job.instruction.queue];
    queues_[job.instruction.queue].push_back(std::move(job));
  }

  void access(Direction direction, Address address, std::int64_t bytes) {
    listener_.sequencer_accessed(
        {0, ++sequence_, state_.program_counter += 16, direction, address, bytes});
  }

  // Runs what was issued, but finishes nothing after `limit`.
  void run(Picoseconds limit = INT64_MAX) {
    for (;;) {
      Execution* next = nullptr;
      for (QueueId queue = 0; queue < kSyntheticQueues; ++queue) {
        Execution& execution = running_[queue];
        if (execution.command == nullptr && !start(queue)) continue;
        if (next == nullptr || execution.end < next->end) next = &execution;
      }
      if (next == nullptr || next->end > limit) return;
      finish(*next);
    }
  }

  void drain() {
    run();
    listener_.core_drained(0, {}, now_);
  }

  void end() {
    drain();
    listener_.launch_finished(false, 0, now_);
  }

 private:
  bool start(QueueId queue) {
    if (queues_[queue].empty()) return false;
    Job& job = queues_[queue].front();
    const auto& waits = job.instruction.waits;
    const auto lacks = [&](SemaphoreUse use) { return semaphores_[use.id] < use.count; };
    if (std::any_of(waits.begin(), waits.end(), lacks)) return false;
    for (const SemaphoreUse use : waits) semaphores_[use.id] -= use.count;
    job.command.instruction = &job.instruction;
    listener_.command_started({&job.command, 0, now_, now_}, state_);
    running_[queue] = {&job.command, 0, now_, now_ + job.duration, job.work};
    return true;
  }

  void finish(Execution& execution) {
    const Instruction& instruction = *execution.command->instruction;
    now_ = execution.end;
    for (const SemaphoreUse use : instruction.signals) semaphores_[use.id] += use.count;
    --state_.queue_depths[instruction.queue];
    listener_.command_finished(execution, state_);
    execution.command = nullptr;
    queues_[instruction.queue].pop_front();
  }

  Listener& listener_;
  Launch launch_;
  Picoseconds now_ = 0;
  std::uint64_t sequence_ = 0;
  SequencerState state_;
  std::array<std::deque<Job>, kSyntheticQueues> queues_;
  std::array<Execution, kSyntheticQueues> running_;
  std::map<std::uint16_t, int> semaphores_;
};

}  // namespace vp_npu::test

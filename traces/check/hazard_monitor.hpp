// Finds what a stream leaves to luck. It judges by the order that queues, semaphores, WAIT and END
// guarantee, not by the times that happened to occur. docs/results/traces.md lists the findings.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "models/arch/isa/footprint.hpp"
#include "models/probe/listener.hpp"
#include "traces/check/access_log.hpp"
#include "traces/check/semaphore_history.hpp"

namespace vp_npu {

class HazardMonitor : public Listener {
 public:
  static constexpr std::size_t kMaxFindings = 20;

  // The first findings, a line each. One that a loop repeats is listed once.
  const std::vector<std::string>& findings() const { return findings_; }
  // All of them, with the repeats.
  std::int64_t count() const { return count_; }

  void launch_started(const Launch& launch, Picoseconds time) override;
  void launch_finished(bool faulted, std::int64_t instructions, Picoseconds time) override;
  // Commands are judged as they finish: by then the engine has accepted their fields.
  void command_finished(const Execution& execution, const SequencerState& state) override;
  void core_drained(int core, const Scope& scope, Picoseconds time) override;
  void sequencer_signalled(int core, const Command& command) override;
  void sequencer_waited(int core, const Command& command) override;
  void sequencer_accessed(const SequencerAccess& access) override;
  void memory_loaded(Address address, std::int64_t bytes) override;

 private:
  struct Logs {
    AccessLog reads, writes;

    AccessLog& of(Direction direction) { return direction == Direction::kRead ? reads : writes; }
  };

  // A core's SRAM, the weight cache or system memory.
  struct Memory {
    std::string name;
    ByteSet written;
    std::map<Actor, Logs> users;  // of this launch
  };

  struct Semaphore {
    SemaphoreHistory history;
    std::optional<Action> signaller;  // the first of the launch
    std::optional<Action> waiter;
  };

  struct Party {
    Action action;
    Direction direction;
  };

  VectorClock& clock_of(Actor actor);
  Memory& on_chip_memory(Address far_address);
  VectorClock& join_engines(int core);

  void take_semaphores(const Action& action, const Instruction& instruction);
  void give_semaphores(const Action& action, const Instruction& instruction);
  void check_command(const Action& action, const Command& command);
  void check_access(const Action& action, Memory& memory, Direction direction,
                    const Region& region);
  void report_race(Party later, Party earlier, const Memory& memory, ByteRange bytes);
  void check_sole_user(std::optional<Action>& first, const Action& action, std::uint16_t semaphore,
                       std::string_view kind);
  void check_balance(std::uint16_t id, const Semaphore& semaphore);

  // Counts a finding. `explain()` gives its text, and runs only if the finding is listed.
  template <class Explain>
  void report(std::string_view kind, std::uint32_t place, std::uint32_t other, Explain&& explain);

  Launch launch_;
  std::deque<VectorClock> clocks_;  // by actor
  std::map<std::uint16_t, Semaphore> semaphores_;
  Memory system_memory_{"system memory"};
  std::map<std::int64_t, Memory> on_chip_;  // by window
  Footprint footprint_;

  std::vector<std::string> findings_;
  std::set<std::tuple<std::string, std::string_view, std::uint32_t, std::uint32_t>> listed_;
  std::int64_t count_ = 0;
};

}  // namespace vp_npu

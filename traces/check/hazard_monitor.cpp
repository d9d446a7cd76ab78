#include "traces/check/hazard_monitor.hpp"

#include <fmt/core.h>
#include <tuple>
#include <utility>

#include "models/arch/isa/address_map.hpp"
#include "traces/names.hpp"

namespace vp_npu {
namespace {

std::string memory_name(std::int64_t window, int cores) {
  if (window == kWeightCacheWindow) return "weight cache";
  return cores == 1 ? "SRAM" : fmt::format("core {}'s SRAM", window - 1);
}

std::string describe(const std::string& memory, ByteRange bytes) {
  return fmt::format("{} bytes {:#x} to {:#x}", memory, bytes.begin, bytes.end - 1);
}

std::string_view hazard_name(Direction earlier, Direction later) {
  if (later == Direction::kRead) return "read after write";
  return earlier == Direction::kRead ? "write after read" : "write after write";
}

std::string_view verb_of(Direction direction) {
  return direction == Direction::kRead ? "reads" : "writes";
}

// Timing runs do not know the indices, so a GATHER counts as reading every plane that it may.
Region gather_source(const Transfer& transfer) {
  Region source = region_of(transfer, transfer.from);
  source.shape.planes = transfer.index_limit;
  return {source.address, source.shape.merged()};
}

}  // namespace

template <class Explain>
void HazardMonitor::report(std::string_view kind, std::uint32_t place, std::uint32_t other,
                           Explain&& explain) {
  ++count_;
  if (findings_.size() < kMaxFindings &&
      listed_.emplace(launch_.entry, kind, place, other).second) {
    findings_.push_back(fmt::format("{} in {}: {}", kind, escape_word(launch_.entry), explain()));
  }
}

// A launch starts when the last one is over, and with every semaphore at 0.
void HazardMonitor::launch_started(const Launch& launch, Picoseconds /*time*/) {
  launch_ = launch;
  clocks_.clear();
  system_memory_.users.clear();
  for (auto& [window, memory] : on_chip_) memory.users.clear();
  semaphores_.clear();
}

void HazardMonitor::launch_finished(bool faulted, std::int64_t /*instructions*/,
                                    Picoseconds /*time*/) {
  if (faulted) return;
  for (const auto& [id, semaphore] : semaphores_) check_balance(id, semaphore);
}

void HazardMonitor::command_finished(const Execution& execution, const SequencerState& /*state*/) {
  const Command& command = *execution.command;
  const Action action = action_of(execution);
  VectorClock& clock = clock_of(action.actor);
  clock.advance(sequencer_of(execution.core), command.sequence - 1);
  clock.advance(action.actor, command.sequence);
  take_semaphores(action, *command.instruction);
  check_command(action, command);
  give_semaphores(action, *command.instruction);
}

void HazardMonitor::core_drained(int core, const Scope& /*scope*/, Picoseconds /*time*/) {
  const VectorClock& sequencer = join_engines(core);
  for (int queue = 0; queue < launch_.queues; ++queue) clock_of(engine_of(core, queue)) = sequencer;
}

void HazardMonitor::sequencer_signalled(int core, const Command& command) {
  join_engines(core);
  give_semaphores({sequencer_of(core), command.sequence, command.offset}, *command.instruction);
}

void HazardMonitor::sequencer_waited(int core, const Command& command) {
  take_semaphores({sequencer_of(core), command.sequence, command.offset}, *command.instruction);
}

void HazardMonitor::sequencer_accessed(const SequencerAccess& access) {
  const Action action{sequencer_of(access.core), access.sequence, access.offset};
  clock_of(action.actor).advance(action.actor, access.sequence);
  check_access(action, system_memory_, access.direction, {access.address, {access.bytes}});
}

void HazardMonitor::memory_loaded(Address address, std::int64_t bytes) {
  system_memory_.written.insert(ByteRange{address, address + bytes});
}

VectorClock& HazardMonitor::clock_of(Actor actor) {
  while (actor >= clocks_.size()) clocks_.emplace_back();
  return clocks_[actor];
}

HazardMonitor::Memory& HazardMonitor::on_chip_memory(Address far_address) {
  const std::int64_t window = window_of(far_address);
  const auto [place, is_new] = on_chip_.try_emplace(window);
  if (is_new) place->second.name = memory_name(window, launch_.cores);
  return place->second;
}

// Orders the core's sequencer after all that its engines have done, and gives its clock.
VectorClock& HazardMonitor::join_engines(int core) {
  VectorClock& sequencer = clock_of(sequencer_of(core));
  for (int queue = 0; queue < launch_.queues; ++queue)
    sequencer.join(clock_of(engine_of(core, queue)));
  return sequencer;
}

void HazardMonitor::take_semaphores(const Action& action, const Instruction& instruction) {
  for (const SemaphoreUse& use : instruction.waits) {
    Semaphore& semaphore = semaphores_[use.id];
    check_sole_user(semaphore.waiter, action, use.id, "two waiting queues");
    semaphore.history.take(use.count, clock_of(action.actor));
  }
}

void HazardMonitor::give_semaphores(const Action& action, const Instruction& instruction) {
  for (const SemaphoreUse& use : instruction.signals) {
    Semaphore& semaphore = semaphores_[use.id];
    check_sole_user(semaphore.signaller, action, use.id, "two signalling queues");
    semaphore.history.give(use.count, clock_of(action.actor));
  }
}

void HazardMonitor::check_command(const Action& action, const Command& command) {
  find_footprint(command, footprint_);
  for (const Access& access : footprint_) {
    Region region = access.region;
    if (access.space == Space::kSystem) {
      if (action.opcode == Opcode::kGather) region = gather_source(command.as<Transfer>());
      check_access(action, system_memory_, access.direction, region);
    } else {
      Memory& memory = on_chip_memory(far_address(core_of(action.actor), region.address));
      region.address = offset_in_window(region.address);
      check_access(action, memory, access.direction, region);
    }
  }
}

void HazardMonitor::check_access(const Action& action, Memory& memory, Direction direction,
                                 const Region& region) {
  const bool writes = direction == Direction::kWrite;
  const VectorClock& clock = clock_of(action.actor);
  for (auto& [actor, logs] : memory.users) {
    for (const Direction logged : {Direction::kWrite, Direction::kRead}) {
      if (!writes && logged == Direction::kRead) continue;
      if (const auto overlap = logs.of(logged).find_after(clock[actor], region)) {
        report_race({action, direction}, {overlap->action, logged}, memory, overlap->bytes);
      }
    }
  }

  // Written bytes stay written, so a region that the log knows needs no second look.
  if (!memory.users[action.actor].of(direction).record(region, action)) return;
  if (writes) {
    memory.written.insert(region);
  } else if (const auto missing = memory.written.find_missing(region)) {
    report("read of unwritten bytes", action.offset, 0, [&] {
      return fmt::format("{} reads {}, which nothing has written or loaded",
                         describe(action, launch_), describe(memory.name, *missing));
    });
  }
}

void HazardMonitor::report_race(Party later, Party earlier, const Memory& memory, ByteRange bytes) {
  // The stream's order names the hazard, so that the name does not depend on who won the race.
  if (std::tie(later.action.sequence, later.action.actor) <
      std::tie(earlier.action.sequence, earlier.action.actor))
    std::swap(later, earlier);
  report(hazard_name(earlier.direction, later.direction), later.action.offset,
         earlier.action.offset, [&] {
           return fmt::format("{} {} {}, and nothing orders it after {}, which {} them",
                              describe(later.action, launch_), verb_of(later.direction),
                              describe(memory.name, bytes), describe(earlier.action, launch_),
                              verb_of(earlier.direction));
         });
}

void HazardMonitor::check_sole_user(std::optional<Action>& first, const Action& action,
                                    std::uint16_t semaphore, std::string_view kind) {
  if (!first) first = action;
  const Action& owner = *first;
  if (owner.actor == action.actor) return;
  report(kind, semaphore, 0, [&] {
    return fmt::format("{} and {} share semaphore s{}", describe(owner, launch_),
                       describe(action, launch_), semaphore);
  });
}

void HazardMonitor::check_balance(std::uint16_t id, const Semaphore& semaphore) {
  const SemaphoreHistory& history = semaphore.history;
  if (history.given() == history.taken()) return;
  const auto first = [&](const std::optional<Action>& user) {
    return user ? ", first by " + describe(*user, launch_) : "";
  };
  report("unbalanced semaphore", id, 0, [&] {
    return fmt::format("s{} is raised by {}{}, but lowered by {}{}", id, history.given(),
                       first(semaphore.signaller), history.taken(), first(semaphore.waiter));
  });
}

}  // namespace vp_npu

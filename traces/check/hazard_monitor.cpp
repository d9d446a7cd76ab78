#include "traces/check/hazard_monitor.hpp"

#include <fmt/core.h>
#include <utility>

#include "traces/names.hpp"

namespace vp_npu {
namespace {

std::string describe(Space space, ByteRange bytes) {
  return fmt::format("{} bytes {:#x} to {:#x}", space == Space::kLocal ? "SRAM" : "system memory",
                     bytes.begin, bytes.end - 1);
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
  actors_.clear();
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
  VectorClock& clock = state_of(action.actor).clock;
  clock.advance(sequencer_of(execution.core), command.sequence - 1);
  clock.advance(action.actor, command.sequence);

  for (const SemaphoreUse& use : command.instruction->waits) {
    Semaphore& semaphore = semaphores_[use.id];
    check_sole_user(semaphore.waiter, action, use.id, "two waiting queues");
    semaphore.history.take(use.count, clock);
  }
  check_command(action, command);
  for (const SemaphoreUse& use : command.instruction->signals) {
    Semaphore& semaphore = semaphores_[use.id];
    check_sole_user(semaphore.signaller, action, use.id, "two signalling queues");
    semaphore.history.give(use.count, clock);
  }
}

void HazardMonitor::core_drained(int core, const Scope& /*scope*/, Picoseconds /*time*/) {
  VectorClock& sequencer = state_of(sequencer_of(core)).clock;
  for (int queue = 0; queue < launch_.queues; ++queue) {
    sequencer.join(state_of(engine_of(core, queue)).clock);
  }
  for (int queue = 0; queue < launch_.queues; ++queue) {
    state_of(engine_of(core, queue)).clock = sequencer;
  }
}

void HazardMonitor::sequencer_accessed(const SequencerAccess& access) {
  const Action action{sequencer_of(access.core), access.sequence, access.offset};
  state_of(action.actor).clock.advance(action.actor, access.sequence);
  check_access(action, {Space::kSystem, access.direction, {access.address, {access.bytes}}, 1});
}

void HazardMonitor::memory_loaded(Address address, std::int64_t bytes) {
  written(Space::kSystem).insert(ByteRange{address, address + bytes});
}

HazardMonitor::ActorState& HazardMonitor::state_of(Actor actor) {
  while (actor >= actors_.size()) actors_.emplace_back();
  return actors_[actor];
}

void HazardMonitor::check_command(const Action& action, const Command& command) {
  find_footprint(command, footprint_);
  for (Access access : footprint_) {
    if (action.opcode == Opcode::kGather && access.space == Space::kSystem) {
      access.region = gather_source(command.as<Transfer>());
    }
    check_access(action, access);
  }
}

void HazardMonitor::check_access(const Action& action, const Access& access) {
  const bool writes = access.direction == Direction::kWrite;
  ActorState& own = state_of(action.actor);
  Actor actor = 0;
  for (ActorState& other : actors_) {
    const std::uint64_t ordered = own.clock[actor++];
    for (const Direction logged : {Direction::kWrite, Direction::kRead}) {
      if (!writes && logged == Direction::kRead) continue;
      if (const auto overlap = other.log(access.space, logged).find_after(ordered, access.region)) {
        report_race({action, access.direction}, {overlap->action, logged}, access.space,
                    overlap->bytes);
      }
    }
  }

  // Written bytes stay written, so a region that the log knows needs no second look.
  if (!own.log(access.space, access.direction).record(access.region, action)) return;
  if (writes) {
    written(access.space).insert(access.region);
  } else if (const auto missing = written(access.space).find_missing(access.region)) {
    report("read of unwritten bytes", action.offset, 0, [&] {
      return fmt::format("{} reads {}, which nothing has written or loaded",
                         describe(action, launch_), describe(access.space, *missing));
    });
  }
}

void HazardMonitor::report_race(Party later, Party earlier, Space space, ByteRange bytes) {
  // The stream's order names the hazard, so that the name does not depend on who won the race.
  if (later.action.sequence < earlier.action.sequence) std::swap(later, earlier);
  report(hazard_name(earlier.direction, later.direction), later.action.offset,
         earlier.action.offset, [&] {
           return fmt::format("{} {} {}, and nothing orders it after {}, which {} them",
                              describe(later.action, launch_), verb_of(later.direction),
                              describe(space, bytes), describe(earlier.action, launch_),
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

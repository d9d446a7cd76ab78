#include "traces/check/actor.hpp"

#include <fmt/core.h>

#include "traces/names.hpp"

namespace vp_npu {

Action action_of(const Execution& execution) {
  const Command& command = *execution.command;
  return {engine_of(execution.core, command.instruction->queue),
          command.sequence,
          command.offset,
          command.opcode(),
          command.instruction->operator_id,
          command.scope};
}

std::string describe(const Action& action, const Launch& launch) {
  const int core = core_of(action.actor);
  const std::string of_core = launch.cores == 1 ? "" : fmt::format(" of core {}", core);
  if (action.actor == sequencer_of(core)) {
    return fmt::format("the sequencer{} (offset {:#x})", of_core, action.offset);
  }
  std::string text =
      fmt::format("{} on {}{} (offset {:#x}, operator {}", info_of(action.opcode).name,
                  queue_name(static_cast<QueueId>(action.actor - engine_of(core, 0))), of_core,
                  action.offset, escape_word(operator_name(launch, action.operator_id)));
  if (action.scope.step >= 0) text += fmt::format(", step {}", action.scope.step);
  if (action.scope.layer >= 0) text += fmt::format(", layer {}", action.scope.layer);
  return text + ")";
}

}  // namespace vp_npu

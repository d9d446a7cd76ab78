// Who touches memory: the engines and the sequencer of each core. Each does one thing at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "models/probe/listener.hpp"

namespace vp_npu {

using Actor = std::size_t;

constexpr std::size_t kActorsPerCore = kMaxQueues + 1;

constexpr Actor sequencer_of(int core) {
  return core * kActorsPerCore;
}

constexpr Actor engine_of(int core, QueueId queue) {
  return sequencer_of(core) + 1 + queue;
}

constexpr int core_of(Actor actor) {
  return static_cast<int>(actor / kActorsPerCore);
}

// A command, or an access by a sequencer, which has no opcode, operator or scope.
struct Action {
  Actor actor = 0;
  std::uint64_t sequence = 0;
  std::uint32_t offset = 0;
  Opcode opcode = Opcode::kEnd;
  std::uint16_t operator_id = 0;
  Scope scope;
};

Action action_of(const Execution& execution);

// Such as "LOAD on dma0 (offset 0x1c0, operator q_proj, step 0, layer 3)".
std::string describe(const Action& action, const Launch& launch);

}  // namespace vp_npu

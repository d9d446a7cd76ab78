// One core among those that run a phase, and the semaphores between them.
#pragma once

#include <cstdint>

#include "compiler/schedule/program.hpp"

namespace vp_npu {

struct Core {
  std::int64_t index = 0;
  std::int64_t count = 1;  // that share each operator
  std::int64_t first = 0;  // their leader's number; each stage of a pipeline has its own

  std::int64_t number() const { return first + index; }
  bool leads() const { return index == 0; }
};

// Every core's program must agree on these ids. Each is named by the core that is not the leader,
// or in a chain by the later core. A stage's leader waits on its own kCommitted for the stage
// before.
enum class Shared : std::uint8_t { kArrived, kReleased, kCommitted, kFilled, kCopied };

std::uint16_t shared_semaphore(Shared kind, std::int64_t core, std::int64_t lane = 0);

// A program with the semaphores that belong to this core alone.
Program program_for(const Core& core, std::int64_t all_cores);

// What any core's vector queue is given next starts after all that every one has been given.
void barrier(Program& program, const Core& core);

}  // namespace vp_npu

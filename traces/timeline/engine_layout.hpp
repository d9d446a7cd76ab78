// The engines that a trace has tracks for, numbered core by core.
#pragma once

#include <string>

#include "models/probe/listener.hpp"

namespace vp_npu {

struct EngineLayout {
  int cores = 1;
  int queues = 0;  // per core

  int size() const { return cores * queues; }

  bool covers(const Execution& execution) const {
    return execution.core < cores && execution.command->instruction->queue < queues;
  }
  int index_of(const Execution& execution) const {
    return execution.core * queues + execution.command->instruction->queue;
  }

  // Viewers show a signal without its scope, so its name starts with this.
  std::string signal_prefix(int core) const {
    return cores == 1 ? "" : "core" + std::to_string(core) + "_";
  }
};

}  // namespace vp_npu

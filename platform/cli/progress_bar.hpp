// Shows on a terminal how far each phase has come.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "compiler/context.hpp"
#include "compiler/workload/workload.hpp"
#include "models/probe/listener.hpp"

namespace vp_npu {

class ProgressBar : public Listener {
 public:
  ProgressBar(const Workload& workload, const Context& context)
      : workload_(workload), context_(context) {}

  void launch_started(const Launch& launch, Picoseconds time) override;
  void launch_finished(bool faulted, std::int64_t instructions, Picoseconds time) override;
  void command_finished(const Execution& execution, const SequencerState& state) override;

 private:
  void draw(const Scope& scope, Picoseconds time) const;

  const Workload& workload_;
  const Context& context_;
  std::string phase_;
  std::int64_t steps_ = 1;
  std::int64_t commands_ = 0;
  std::chrono::steady_clock::time_point drawn_ = std::chrono::steady_clock::now();
};

}  // namespace vp_npu

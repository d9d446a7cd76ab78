#include "traces/embedding/inference_watcher.hpp"

#include <algorithm>

namespace vp_npu {

void InferenceWatcher::restart() {
  statistics_.clear();
  run_ = {};
  faulted_ = moved_on_ = false;
}

RunMeasures InferenceWatcher::measures() const {
  RunMeasures run = run_;
  run.phases = statistics_.phases();
  run.power = statistics_.power();
  if (running_ && run.phases.back().time == 0) run.phases.pop_back();
  return run;
}

void InferenceWatcher::launch_started(const Launch& launch, Picoseconds time) {
  // Going back to an earlier phase is the start of the next inference.
  const std::vector<PhaseStatistics>& phases = statistics_.phases();
  const auto is_launched = [&](const PhaseStatistics& phase) { return phase.name == launch.entry; };
  if (!phases.empty() && std::any_of(phases.begin(), phases.end() - 1, is_launched)) {
    restart();
    moved_on_ = true;
  }
  if (phases.empty()) start_ = time;
  running_ = true;
}

void InferenceWatcher::launch_finished(bool faulted, std::int64_t /*instructions*/,
                                       Picoseconds time) {
  running_ = false;
  faulted_ |= faulted;
  run_.total_time = time - start_;
  if (statistics_.phases().back().name != "decode") run_.time_to_first_token = run_.total_time;
}

void InferenceWatcher::token_written(std::uint32_t token, Picoseconds /*time*/) {
  run_.tokens.push_back(token);
}

}  // namespace vp_npu

// Measures an inference from what the NPU alone can tell: it starts at the first doorbell.
#pragma once

#include "traces/result/run_result.hpp"

namespace vp_npu {

// Must hear of each launch before `statistics` does.
class InferenceWatcher : public Listener {
 public:
  explicit InferenceWatcher(Statistics& statistics) : statistics_(statistics) {}

  bool is_running() const { return running_; }
  bool has_faulted() const { return faulted_; }
  // Whether another inference has begun since `restart`.
  bool has_moved_on() const { return moved_on_; }

  void restart();

  // The prompt's length and the host's time are not known here.
  RunMeasures measures() const;

  void launch_started(const Launch& launch, Picoseconds time) override;
  void launch_finished(bool faulted, std::int64_t instructions, Picoseconds time) override;
  void token_written(std::uint32_t token, Picoseconds time) override;

 private:
  Statistics& statistics_;
  RunMeasures run_;
  Picoseconds start_ = 0;
  bool running_ = false;
  bool faulted_ = false;
  bool moved_on_ = false;
};

}  // namespace vp_npu

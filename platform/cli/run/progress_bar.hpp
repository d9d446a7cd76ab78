// Shows on a terminal how far each phase has come.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "platform/soc/inference.hpp"

namespace vp_npu {

class ProgressBar : public Listener {
 public:
  ProgressBar(const Inference& inference, bool shows_decode);

  void launch_started(const Launch& launch, Picoseconds time) override;
  void launch_finished(bool faulted, std::int64_t instructions, Picoseconds time) override;
  void command_finished(const Execution& execution, const SequencerState& state) override;

 private:
  void start_verifying();
  void draw(const Scope& scope, Picoseconds time) const;

  const Inference& inference_;
  bool shows_decode_;
  bool hidden_ = false;
  std::string phase_;
  std::vector<std::int64_t> prefill_chunks_;  // by launch
  std::size_t launches_ = 0;
  std::int64_t steps_ = 1;
  std::int64_t earlier_steps_ = 0;
  std::int64_t verifications_ = 0;
  std::int64_t commands_ = 0;
  std::chrono::steady_clock::time_point drawn_ = std::chrono::steady_clock::now();
};

}  // namespace vp_npu

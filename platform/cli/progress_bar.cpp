#include "platform/cli/progress_bar.hpp"

#include <algorithm>
#include <cstdio>
#include <fmt/core.h>

namespace vp_npu {
namespace {

constexpr std::int64_t kCommandsPerClockRead = 64;
constexpr std::chrono::milliseconds kRedrawTime{100};
constexpr std::int64_t kWidth = 30;
constexpr const char* kClearLine = "\r\033[K";

}  // namespace

ProgressBar::ProgressBar(const Inference& inference, bool shows_decode)
    : inference_(inference), shows_decode_(shows_decode) {
  for (const TokenIds& window : inference.scored_windows)
    scored_chunks_ += ceil_div(window.size(), inference.context.phases.front().pass_tokens);
}

void ProgressBar::launch_started(const Launch& launch, Picoseconds /*time*/) {
  phase_ = launch.entry;
  hidden_ = phase_ == "decode" && !shows_decode_;
  for (const CompiledPhase& phase : inference_.context.phases) {
    if (phase.name == phase_)
      steps_ = ceil_div(phase.tokens(inference_.workload), phase.pass_tokens);
  }
  if (scored_chunks_ != 0) steps_ = scored_chunks_;
}

void ProgressBar::launch_finished(bool /*faulted*/, std::int64_t /*instructions*/,
                                  Picoseconds /*time*/) {
  if (scored_chunks_ != 0) ++earlier_steps_;
  if (!hidden_) std::fputs(kClearLine, stderr);
}

void ProgressBar::command_finished(const Execution& execution, const SequencerState& /*state*/) {
  const Scope& scope = execution.command->scope;
  if (hidden_ || ++commands_ % kCommandsPerClockRead != 0 || scope.step < 0 || scope.layer < 0)
    return;
  const auto now = std::chrono::steady_clock::now();
  if (now - drawn_ < kRedrawTime) return;
  drawn_ = now;
  draw(scope, execution.end);
}

void ProgressBar::draw(const Scope& scope, Picoseconds time) const {
  const double steps_done = earlier_steps_ + scope.step +
                            static_cast<double>(scope.layer) / inference_.workload.model.layers;
  const double share = std::min(1.0, steps_done / std::max<std::int64_t>(steps_, 1));
  const std::string bar(static_cast<std::size_t>(share * kWidth), '#');
  std::fputs(fmt::format("{}{:<8}[{:<{}}] {:3.0f}%  {:.2f} s simulated", kClearLine, phase_, bar,
                         kWidth, 100 * share, to_ms(time) / 1e3)
                 .c_str(),
             stderr);
}

}  // namespace vp_npu

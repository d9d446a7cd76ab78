#include "platform/cli/run/progress_bar.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fmt/core.h>
#include <numeric>

#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

constexpr std::int64_t kCommandsPerClockRead = 64;
constexpr std::chrono::milliseconds kRedrawTime{100};
constexpr std::int64_t kWidth = 30;
constexpr const char* kClearLine = "\r\033[K";

}  // namespace

ProgressBar::ProgressBar(const Inference& inference, bool shows_decode)
    : inference_(inference), shows_decode_(shows_decode) {
  // Each sequence of a batch is a launch, and so is each chunk of a scored text.
  const std::int64_t chunk = inference.context.phases.front().pass_tokens;
  for (const TokenIds& window : inference.scored_windows)
    prefill_chunks_.insert(prefill_chunks_.end(), ceil_div(window.size(), chunk), 1);
  if (!prefill_chunks_.empty()) return;
  for (std::int64_t sequence = 0; sequence < inference.workload.batch; ++sequence)
    prefill_chunks_.push_back(ceil_div(inference.prompt_of(sequence).size(), chunk));
}

void ProgressBar::launch_started(const Launch& launch, Picoseconds /*time*/) {
  phase_ = launch.entry;
  if (starts_with(phase_, kDraftPrefix)) {
    hidden_ = true;
    return;
  }
  if (phase_ == "verify") return start_verifying();
  const bool decodes = phase_ == "decode";
  hidden_ = decodes && !shows_decode_;
  steps_ = decodes
               ? inference_.workload.max_new_tokens
               : std::accumulate(prefill_chunks_.begin(), prefill_chunks_.end(), std::int64_t{0});
  if (phase_ == "encoder" || (!decodes && inference_.workload.speech)) steps_ = 1;
  if (decodes || inference_.workload.speech) earlier_steps_ = 0;
  hidden_ |= inference_.workload.speech && !shows_decode_;  // a transcript is being printed
}

// How many passes it will take is known only on average.
void ProgressBar::start_verifying() {
  const Workload& workload = inference_.workload;
  hidden_ = !shows_decode_;
  steps_ = std::llround(workload.max_new_tokens / workload.speculation->tokens_per_pass());
  earlier_steps_ = verifications_++;
}

void ProgressBar::launch_finished(bool /*faulted*/, std::int64_t /*instructions*/,
                                  Picoseconds /*time*/) {
  if (phase_ == "prefill" && launches_ < prefill_chunks_.size())
    earlier_steps_ += prefill_chunks_[launches_++];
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

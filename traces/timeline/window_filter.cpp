#include "traces/timeline/window_filter.hpp"

#include <fmt/format.h>

namespace vp_npu {
namespace {

constexpr IndexRange kAnything;
constexpr IndexRange kAnyIndex{0, kAnything.last};  // not outside the loop

std::string describe_indices(const char* noun, IndexRange range) {
  return range.first < 0 ? "" : " " + name_indices(noun, range);
}

std::string describe_time(IndexRange range) {
  if (range.first == kAnything.first) return "";
  const std::string from = fmt::format(" from {} ms", to_ms(range.first));
  return range.last == kAnything.last ? from : fmt::format("{} to {} ms", from, to_ms(range.last));
}

}  // namespace

WindowFilter::WindowFilter(const TraceWindow& window, std::int64_t budget_bytes) {
  Share share{window.phase, window.tokens.value_or(kAnything), window.layers.value_or(kAnyIndex),
              window.time_ps.value_or(kAnything)};
  if (share.phase.empty() && window.tokens) share.phase = "decode";
  if (!share.phase.empty() || window.time_ps) {
    share.layers = window.layers.value_or(kAnything);
    share.bytes_left = budget_bytes;
    shares_ = {share};
    return;
  }
  share.bytes_left = budget_bytes / 2;
  share.first_layer_only = !window.layers;
  shares_ = {share, share};
  shares_[0].phase = "prefill";
  shares_[1].phase = "decode";
  shares_[1].first_step_only = !window.layers;
}

void WindowFilter::begin_launch(const std::string& phase) {
  current_ = nullptr;
  // GEMMs are a run's only phase, and have no first layer to stand for the rest.
  if (phase == "gemm" && shares_.front().first_layer_only) {
    Share whole{phase, kAnything, kAnything, kAnything};
    for (const Share& share : shares_) whole.bytes_left += share.bytes_left;
    shares_ = {whole};
  }
  // An encoder comes first, and its first layer takes a third of the budget.
  if (phase == "encoder" && shares_.front().phase == "prefill" && shares_.size() == 2) {
    for (Share& share : shares_) share.bytes_left = share.bytes_left * 2 / 3;
    Share first = shares_.front();
    first.phase = phase;
    shares_.insert(shares_.begin(), first);
  }
  // With a draft, the main model decodes in passes that verify.
  if (phase == "verify" && shares_.size() > 1) shares_.back().phase = phase;
  for (Share& share : shares_) {
    if (share.phase.empty() || share.phase == phase) current_ = &share;
  }
}

[[gnu::noinline]] bool WindowFilter::admit_match(const Execution& execution) {
  Share& share = *current_;
  if (share.matched++ == 0) {
    const Scope& scope = execution.command->scope;
    if (share.first_step_only) share.steps = {scope.step, scope.step};
    if (share.first_layer_only) share.layers = {scope.layer, scope.layer};
  }
  if (!has_room()) return false;
  ++share.admitted;
  share.last_admitted = execution.start;
  return true;
}

std::int64_t WindowFilter::admitted() const {
  std::int64_t total = 0;
  for (const Share& share : shares_) total += share.admitted;
  return total;
}

std::string WindowFilter::name_of(const Share& share) {
  if (share.first_layer_only && share.matched == 0) return "the first layer of " + share.phase;
  return (share.phase.empty() ? "the run" : share.phase) +
         describe_indices(step_noun(share.phase), share.steps) +
         describe_indices("layer", share.layers) + describe_time(share.time_ps);
}

std::string WindowFilter::describe() const {
  std::vector<std::string> parts;
  for (const Share& share : shares_) {
    const std::string name = name_of(share);
    if (share.matched == 0) {
      parts.push_back(fmt::format("nothing of {} (no command matches)", name));
    } else if (share.admitted == share.matched) {
      parts.push_back(fmt::format("all {} commands of {}", share.matched, name));
    } else {
      parts.push_back(
          fmt::format("the first {} of {} commands of {} (the size budget ends at {:.3f} ms)",
                      share.admitted, share.matched, name, to_ms(share.last_admitted)));
    }
  }
  return fmt::format("{}", fmt::join(parts, " and "));
}

}  // namespace vp_npu

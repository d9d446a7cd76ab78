#include "traces/timeline/resolution.hpp"

#include <fmt/core.h>

namespace vp_npu {

std::int64_t Resolution::steps_per_span() const {
  return shows_every_step() ? 1 : 1LL << 2 * (level_ - kSteps);
}

void Resolution::update(std::int64_t used_bytes, Picoseconds time) {
  if (used_bytes < level_end_bytes_ || is_exhausted()) return;
  if (level_ == kLayers) layers_until_ = time;
  if (level_ == kSteps) steps_until_ = time;
  ++level_;
  level_end_bytes_ = (used_bytes + budget_bytes_) / 2;
}

std::string Resolution::describe() const {
  if (shows_layers()) return "by phase, token and layer";
  std::string start = fmt::format(
      "by layer until {:.3f} ms and then, to keep the files small, by token", to_ms(layers_until_));
  if (shows_every_step()) return start;
  return fmt::format("{} until {:.3f} ms, and after that {}, without the interrupt", start,
                     to_ms(steps_until_),
                     is_exhausted() ? "in ever longer spans"
                                    : fmt::format("in groups of up to {}", steps_per_span()));
}

}  // namespace vp_npu

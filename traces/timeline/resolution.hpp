// How finely the overview follows the run. The run's length is unknown, so each level may use half
// of the budget that is left, and then gives way to a coarser one.
#pragma once

#include <cstdint>
#include <string>

#include "models/arch/units.hpp"

namespace vp_npu {

class Resolution {
 public:
  explicit Resolution(std::int64_t budget_bytes)
      : budget_bytes_(budget_bytes), level_end_bytes_(budget_bytes / 2) {}

  bool shows_layers() const { return level_ == kLayers; }
  bool shows_every_step() const { return level_ <= kSteps; }
  bool is_exhausted() const { return level_ == kLastLevel; }
  std::int64_t steps_per_span() const;

  void update(std::int64_t used_bytes, Picoseconds time);

  // Such as "by phase, token and layer".
  std::string describe() const;

 private:
  static constexpr int kLayers = 0;
  static constexpr int kSteps = 1;  // each further level puts four times as many into a span
  static constexpr int kLastLevel = 20;

  int level_ = kLayers;
  std::int64_t budget_bytes_;
  std::int64_t level_end_bytes_;
  Picoseconds layers_until_ = 0;
  Picoseconds steps_until_ = 0;
};

}  // namespace vp_npu

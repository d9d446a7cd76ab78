// What routing leaves for the sequencers: the experts that have work, and their rows.
#pragma once

#include <cstdint>

namespace vp_npu {

// Byte offsets.
struct ExpertTable {
  static constexpr std::int64_t kGroupCount = 0;
  // A group is its expert, its first row and its number of rows, as digits to this base.
  static constexpr std::int64_t kGroups = 8;
  static constexpr std::int64_t kGroupBytes = 8;
  static constexpr std::int64_t kDigit = 1 << 26;
  static constexpr std::int64_t kCounterBytes = 4;

  // Routing's own: one for each expert, and an even number of them.
  std::int64_t counters() const { return kGroups + experts * kGroupBytes; }
  std::int64_t words() const { return counters() / kCounterBytes + experts + experts % 2; }

  std::int64_t experts;
};

}  // namespace vp_npu

#pragma once

#include <cstdint>

namespace vp_npu {

constexpr double kTurn = 6.283185307179586;  // in radians

using Cycles = std::int64_t;
using Picoseconds = std::int64_t;
using Address = std::uint64_t;

constexpr std::int64_t kKiB = 1024;
constexpr std::int64_t kMiB = 1024 * kKiB;
constexpr std::int64_t kGiB = 1024 * kMiB;

constexpr std::int64_t ceil_div(std::int64_t value, std::int64_t divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr std::int64_t round_up(std::int64_t value, std::int64_t multiple) {
  return ceil_div(value, multiple) * multiple;
}

constexpr int ceil_log2(std::int64_t value) {
  int bits = 0;
  while (std::int64_t{1} << bits < value) ++bits;
  return bits;
}

constexpr double to_ms(Picoseconds time) {
  return static_cast<double>(time) / 1e9;
}

}  // namespace vp_npu

#pragma once

#include <array>
#include <cstdint>
#include <numeric>

namespace vp_npu {

// Independent partial sums let the compiler vectorise without reordering the arithmetic.
inline float dot_product(const float* a, const float* b, std::int64_t count) {
  constexpr std::int64_t kLanes = 16;
  std::array<float, kLanes> sums{};
  const std::int64_t whole = count - count % kLanes;
  for (std::int64_t i = 0; i < whole; i += kLanes) {
    for (std::int64_t lane = 0; lane < kLanes; ++lane) sums[lane] += a[i + lane] * b[i + lane];
  }
  const float rest = std::inner_product(a + whole, a + count, b + whole, 0.0F);
  return std::accumulate(sums.begin(), sums.end(), rest);
}

}  // namespace vp_npu

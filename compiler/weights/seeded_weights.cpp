#include <cmath>
#include <random>
#include <vector>

#include "compiler/weights/weight_source.hpp"

namespace vp_npu {
namespace {

// The standard fixes this engine's output and its seeding, though not that of its distributions.
std::minstd_rand engine_for(std::uint64_t seed, const WeightRow& which) {
  std::vector<std::uint64_t> key(which.name.begin(), which.name.end());
  key.insert(key.end(), {seed, seed >> 32, static_cast<std::uint64_t>(which.layer),
                         static_cast<std::uint64_t>(which.row)});
  std::seed_seq sequence(key.begin(), key.end());
  return std::minstd_rand(sequence);
}

}  // namespace

WeightSource seeded_weights(std::uint64_t seed) {
  return [seed](const WeightRow& which, float* values) {
    const auto is = [&](const char* kind) { return which.name.find(kind) != std::string::npos; };
    const bool is_gain = (is("norm") || is("divisors")) && !is("bias");
    const double centre = is_gain ? 1 : 0;
    const double reach = is_gain ? 0.25 : std::sqrt(3.0 / which.cols);
    std::minstd_rand engine = engine_for(seed, which);
    for (std::int64_t col = 0; col < which.cols; ++col) {
      const double unit = 2.0 * engine() / std::minstd_rand::max() - 1;
      values[col] = static_cast<float>(centre + reach * unit);
    }
  };
}

}  // namespace vp_npu

#include "compiler/graph/rotary_table.hpp"

#include <algorithm>
#include <cmath>

namespace vp_npu {
namespace {

// Llama 3 slows the pairs that turn less than `low_freq_factor` times over the original context,
// keeps those that turn more than `high_freq_factor` times, and blends in between.
double llama3_frequency(double frequency, const RopeScaling& scaling) {
  const double turns = scaling.original_max_positions * frequency / kTurn;
  if (turns >= scaling.high_freq_factor) return frequency;
  if (turns <= scaling.low_freq_factor) return frequency / scaling.factor;
  const double kept =
      (turns - scaling.low_freq_factor) / (scaling.high_freq_factor - scaling.low_freq_factor);
  return frequency * (kept + (1 - kept) / scaling.factor);
}

void fill_row(double theta, const RopeScaling& scaling, const WeightSource& source,
              std::int64_t position, std::int64_t pairs, float* values) {
  std::vector<float> divisors(pairs, 1);
  if (scaling.type == RopeScaling::Type::kPerFrequency)
    source({"rope_divisors", 0, 0, pairs}, divisors.data());
  for (std::int64_t pair = 0; pair < pairs; ++pair) {
    const double plain = std::pow(theta, -static_cast<double>(pair) / pairs) / divisors[pair];
    const double frequency = scaling.type == RopeScaling::Type::kLlama3
                                 ? llama3_frequency(plain, scaling)
                                 : plain / scaling.factor;
    values[pair] = static_cast<float>(scaling.attention_factor * std::cos(position * frequency));
    values[pairs + pair] =
        static_cast<float>(scaling.attention_factor * std::sin(position * frequency));
  }
}

}  // namespace

Constant rotary_table(const ModelShape& model, std::int64_t positions) {
  Constant table{"rotary_table", positions, model.rotary_dim, {DataType::kFp32, DataType::kFp32}};
  if (model.local_rope_theta != 0) {
    table.windowed_first_row = positions;
    table.rows += positions;
  }
  table.formula = [model, positions](const WeightSource& source, std::int64_t row, float* values) {
    const bool local = row >= positions;
    fill_row(local ? model.local_rope_theta : model.rope_theta,
             local ? RopeScaling{} : model.rope_scaling, source, row % positions,
             model.rotary_dim / 2, values);
  };
  return table;
}

}  // namespace vp_npu

#include "compiler/graph/formula_weights.hpp"

#include <algorithm>
#include <vector>

namespace vp_npu {

Constant row_of_zeros(const std::string& name, std::int64_t cols) {
  Constant zeros{name, 1, cols, {DataType::kFp16, DataType::kFp16}};
  zeros.formula = [cols](const WeightSource& /*source*/, std::int64_t /*row*/, float* values) {
    std::fill_n(values, cols, 0.0F);
  };
  return zeros;
}

void put_taps_first(Constant& weights, std::int64_t channels) {
  weights.formula = [name = weights.parts.front().name, cols = weights.cols, channels](
                        const WeightSource& source, std::int64_t row, float* values) {
    std::vector<float> stored(cols);
    source({name, 0, row, cols}, stored.data());
    const std::int64_t taps = cols / channels;
    for (std::int64_t at = 0; at < cols; ++at)
      values[at % taps * channels + at / taps] = stored[at];
  };
}

void stack_layers(Constant& constant, std::int64_t layers) {
  const std::int64_t size = constant.parts.front().size;
  const auto count = static_cast<std::int64_t>(constant.parts.size());
  if (constant.parts_are_columns) {
    constant.cols *= layers;
    constant.formula = [=, parts = constant.parts](const WeightSource& source, std::int64_t /*row*/,
                                                   float* values) {
      for (std::int64_t block = 0; block < layers * count; ++block)
        source({parts[block % count].name, block / count, 0, size}, values + block * size);
    };
  } else {
    constant.rows *= layers;
    constant.formula = [=, parts = constant.parts, cols = constant.cols](
                           const WeightSource& source, std::int64_t row, float* values) {
      source({parts[row / size % count].name, row / size / count, row % size, cols}, values);
    };
  }
}

}  // namespace vp_npu

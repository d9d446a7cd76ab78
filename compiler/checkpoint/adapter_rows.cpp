#include "compiler/checkpoint/adapter_rows.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <memory>

#include "models/arch/config/input_error.hpp"

namespace vp_npu {
namespace {

void decode_row(const TensorData& data, std::int64_t row, std::int64_t cols, float* values) {
  data.type->decode(data.bytes() + row * data.type->bytes_of(cols), cols, values);
}

// False if the run's shape does not hold the pair.
bool read_row(const LowRankPair& pair, const WeightRow& which, float* values) {
  if (which.row < 0) return false;
  if (which.name.back() == 'a') {
    if (which.cols != pair.inputs) return false;
    if (which.row < pair.rank) decode_row(pair.a, which.row, pair.inputs, values);
    return true;
  }
  if (which.row >= pair.outputs || which.cols < pair.rank) return false;
  decode_row(pair.b, pair.first_output + which.row, pair.rank, values);
  for (std::int64_t col = 0; col < pair.rank; ++col)
    values[col] = static_cast<float>(values[col] * pair.scale);
  return true;
}

}  // namespace

WeightSource read_adapter_rows(LowRankPairs pairs, std::string source) {
  return [all = std::make_shared<const LowRankPairs>(std::move(pairs)), file = std::move(source)](
             const WeightRow& which, float* values) {
    std::fill_n(values, which.cols, 0.0F);
    const auto found = all->find({which.name.substr(0, which.name.find(kLoraInfix)), which.layer});
    if (found == all->end() || read_row(found->second, which, values)) return;
    const LowRankPair& pair = found->second;
    throw InputError(
        {file},
        fmt::format("the run needs row {} of {} in layer {}, {} wide, but the adapter has rank {} "
                    "there, from {} inputs to {} outputs",
                    which.row, which.name, which.layer, which.cols, pair.rank, pair.inputs,
                    pair.outputs),
        "leave the model's shape as it is, and model.lora.rank at least as the adapter sets it");
  };
}

}  // namespace vp_npu

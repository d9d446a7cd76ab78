#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace vp_npu {

// Leads the names of the tensors that a speech model's encoder phase reads.
constexpr const char* kEncoderPrefix = "encoder.";

// An adapter's tensors are called "<target>_lora_a" and "<target>_lora_b".
constexpr const char* kLoraInfix = "_lora_";

inline bool is_adapter_tensor(const std::string& name) {
  return name.find(kLoraInfix) != std::string::npos;
}

// One row of a model's tensor, by the name of its ConstantPart.
struct WeightRow {
  const std::string& name;
  std::int64_t layer;  // 0 outside the layers
  std::int64_t row;
  std::int64_t cols;
};

// Fills `values` with the row, unrounded.
using WeightSource = std::function<void(const WeightRow& which, float* values)>;

// Random weights that keep activations near unit size. They depend on the seed and on nothing else.
WeightSource seeded_weights(std::uint64_t seed);

}  // namespace vp_npu

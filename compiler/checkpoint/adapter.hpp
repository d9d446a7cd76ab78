// A LoRA adapter as PEFT saves it: adapter_config.json and adapter_model.safetensors.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "compiler/weights/weight_source.hpp"
#include "models/arch/config/settings.hpp"

namespace vp_npu {

inline constexpr const char* kAdapterConfigName = "adapter_config.json";

struct Adapter {
  std::int64_t rank = 0;             // the largest
  std::vector<std::string> targets;  // of q, k, v, o, gate, up and down, in this order
  Origin rank_origin, targets_origin;
  // Rows of "<target>_lora_a", and of "<target>_lora_b" with the adapter's scale in them. They are
  // zeros beyond a module's own rank, and where the adapter has none. Empty for a config alone.
  WeightSource weights;
};

// `path` is the folder or either file, and `model` has the workload keys of the base model. Unless
// it `needs_weights`, the config alone will do. Throws InputError.
Adapter read_adapter(const std::filesystem::path& path, const Settings& model, bool needs_weights);

}  // namespace vp_npu

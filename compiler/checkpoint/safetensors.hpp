#pragma once

#include <filesystem>
#include <optional>

#include "compiler/checkpoint/stored_tensor.hpp"

namespace vp_npu {

constexpr const char* kShardIndexName = "model.safetensors.index.json";

// Whether its folder has the name. A link that leads nowhere counts, so that it is reported and not
// taken for a model without weights.
bool is_listed(const std::filesystem::path& path);

// The tensors of the folder's model.safetensors, or of the shards that its index names; none if it
// has neither. Throws InputError.
std::optional<TensorTable> read_safetensors(const std::filesystem::path& folder);

// One file, of any name. Throws InputError.
TensorTable read_safetensors_file(const std::filesystem::path& path);

}  // namespace vp_npu

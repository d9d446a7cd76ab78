// Finds a graph's weights in what --model names.
#pragma once

#include <filesystem>

#include "compiler/checkpoint/checkpoint.hpp"
#include "compiler/workload/workload.hpp"

namespace vp_npu::graph_file {

// As `open_checkpoint`, but it takes safetensors of any model too. Throws InputError.
Checkpoint open_weights(const std::filesystem::path& path);

// Each name is that of a tensor in the checkpoint's safetensors, or else what the compiler calls
// one of a known family's. Throws InputError for weights that are missing or have another shape.
WeightSource bind_weights(const Workload& workload, const Checkpoint& checkpoint);

}  // namespace vp_npu::graph_file

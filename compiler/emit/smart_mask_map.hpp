#pragma once

#include <nlohmann/json_fwd.hpp>

#include "compiler/compiler.hpp"

namespace vp_npu {

// Corrects a memory map's `kv_cache`, and adds each phase's caches and masks to its `io_tensors`.
void describe_smart_mask(const Compilation& compilation, nlohmann::ordered_json& map);

}  // namespace vp_npu

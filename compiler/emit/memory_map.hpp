#pragma once

#include <ostream>

#include "compiler/compiler.hpp"

namespace vp_npu {

// memory_map.json: DRAM regions, weights, the KV cache, each phase's SRAM, and the I/O tensors.
void write_memory_map(const Compilation& compilation, std::ostream& out);

}  // namespace vp_npu

// The streams with which the GPU serves the NPU's calls.
#pragma once

#include <vector>

#include "compiler/context.hpp"
#include "compiler/tiling/search.hpp"

namespace vp_npu {

// One for each plan, whose activations in DRAM grow by the GPU's. Throws InputError.
std::vector<CompiledPhase> compile_gpu_streams(const Target& npu, std::vector<PhasePlan>& plans);

}  // namespace vp_npu

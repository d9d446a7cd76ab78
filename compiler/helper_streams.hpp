// The streams with which the GPU and the host's CPU serve the NPU's calls.
#pragma once

#include "compiler/context.hpp"
#include "compiler/tiling/search.hpp"

namespace vp_npu {

// `graph` is the executor's share of the NPU's. The caller's activations in DRAM grow by the
// executor's own. Throws InputError.
CompiledPhase compile_helper_stream(Executor executor, const Graph& graph, const Target& npu,
                                    PhasePlan& caller);

}  // namespace vp_npu

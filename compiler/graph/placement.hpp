// Divides a graph among the NPU, the GPU and the host's CPU, as `model.placement` says. All three
// graphs have the same activations, and those that pass between executors or calls are pinned.
#pragma once

#include <map>
#include <string>

#include "compiler/graph/graph.hpp"

namespace vp_npu {

struct DividedGraph {
  Graph npu;                          // with a Call for each run of other executors' operators
  std::map<Executor, Graph> helpers;  // those that have any
};

DividedGraph divided(const Graph& graph, const std::map<std::string, Executor>& placement);

// It leads the names of the executor's streams, and of the calls to it.
inline std::string prefix_of(Executor executor) {
  return executor == Executor::kGpu ? "gpu_" : "host_";
}

}  // namespace vp_npu

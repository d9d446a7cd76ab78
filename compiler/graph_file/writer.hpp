// Writes a built-in model as a graph that people can edit.
#pragma once

#include <string>

#include "compiler/workload/configuration.hpp"

namespace vp_npu::graph_file {

// A workload file, with an operator on each line, that compiles to the configuration's streams. A
// draft model stays a `draft` section. The workload must not be a graph already.
std::string workload_with_graph(const Configuration& configuration);

}  // namespace vp_npu::graph_file

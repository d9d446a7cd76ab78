// What a `graph` section means for the rest of a workload.
#pragma once

#include <set>
#include <string>

#include "compiler/workload/workload.hpp"
#include "compiler/workload/workload_values.hpp"

namespace vp_npu {

// Sets the workload's graph and model. The sizes also become the values of the keys for which they
// stand, so that other keys are checked against them.
void read_graph_section(WorkloadValues& values, Workload& workload);

// Refuses what the graph is too large or too irregular for. Needs all of the workload.
void check_graph_fits(const WorkloadValues& values, const Workload& workload);

// The names for `model.placement`, and the weights of a layer that are no expert's.
std::set<std::string> placed_operators(const graph_file::Description& graph);
std::set<std::string> layer_matrices(const graph_file::Description& graph);

}  // namespace vp_npu

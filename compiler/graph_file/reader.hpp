// Reads and checks a workload's `graph` section. docs/workloads/graphs.md defines it.
#pragma once

#include "compiler/graph_file/description.hpp"
#include "models/arch/config/settings.hpp"

namespace vp_npu::graph_file {

// `settings` are those of the section that have a value. Throws InputError.
Description read_graph(const Settings& settings, Notices& notices);

}  // namespace vp_npu::graph_file

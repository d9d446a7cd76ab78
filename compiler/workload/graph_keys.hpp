// Which keys of a workload go with a `graph` section.
#pragma once

#include <string>

#include "compiler/workload/workload_values.hpp"

namespace vp_npu {

bool is_graph_key(const std::string& key);
bool graph_has_tokens(const WorkloadValues& values);
bool goes_with_graph(const std::string& key, bool has_tokens);

// Throws InputError for a key that does not go with the graph, or that needs one.
[[noreturn]] void refuse_for_graph(const Setting& setting, const WorkloadValues& values);

// Likewise for an option that needs tokens.
[[noreturn]] void refuse_without_tokens(const std::string& option);

}  // namespace vp_npu

// The names by which `model.placement` and --dump know an operator. Both have a fixed set.
#pragma once

#include <string>

#include "compiler/graph_file/node_reader.hpp"

namespace vp_npu::graph_file {

// For an operator without "placed_as", which follows one that is placed as `before`.
std::string usual_placement(const std::string& kind, const std::string& name,
                            const std::string& before);

// Whether --dump has a tensor of that name in that section.
bool is_dump_name(const std::string& name, Section section, bool is_encoder);

// Sets the node's "placed_as" and "dump".
void read_labels(NodeReader& reader);

}  // namespace vp_npu::graph_file

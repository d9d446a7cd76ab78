#pragma once

#include <string>
#include <vector>

#include "compiler/graph_file/tensor_references.hpp"

namespace vp_npu::graph_file {

enum class NetworkRole : std::uint8_t { kDecoder, kEncoder, kGemms };

// The members "rows", "tensors" and "operators" for an unfused graph with floating-point
// activations and a static cache. `model` has the options that its formulas hide.
std::vector<std::string> network_members(const Graph& graph, NetworkRole role,
                                         const ModelShape& model, const SizeNames& sizes,
                                         const std::string& indent);

}  // namespace vp_npu::graph_file

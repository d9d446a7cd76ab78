#include "compiler/graph_file/description.hpp"
#include "tests/unit/input/requests.hpp"

namespace vp_npu::test {
namespace {

constexpr const char* kLooselySpeltGraph = R"({"graph": {
    "sizes": {"n": 4.0}, "rows": "2.0",
    "tensors": [{"name": "x", "cols": "n", "input": "True", "type": "Float16"},
                {"name": "y", "cols": 4.0, "output": true}],
    "operators": [
      {"repeat": 1, "operators": [{"op": "ReLU", "in": "x"}]},
      {"repeat": "3", "operators": [
        {"op": "matmul", "name": "m", "cols": "4.0", "bias": "False"},
        {"op": "Attention", "queries": "m", "keys": "m", "values": "m", "head_dim": 4,
         "rotary": "True"}]},
      {"op": "convert", "out": "y"}]}})";

Workload loosely_spelt_graph(const Words& settings = {}) {
  return parse_configuration(kLooselySpeltGraph, "g.json", {"", "", settings, {}, kShipped},
                             small_catalogue())
      .workload;
}

TEST_CASE("A graph takes the spellings that other keys take", "[input]") {
  const Workload workload = loosely_spelt_graph();
  const graph_file::Network& network = workload.graph->main;
  CHECK(network.rows == 2);
  CHECK(network.tensors[0].cols == 4);
  CHECK(network.tensors[0].is_input);
  CHECK(network.tensors[0].type == DataType::kFp16);
  // The block with attention is the loop, though another comes first.
  CHECK(network.layers == 3);
  REQUIRE(network.nodes.size() == 4);
  CHECK(network.nodes[1].out.cols == 4);
  CHECK(network.nodes[1].as<graph_file::MatmulNode>()->biases.empty());
  CHECK(network.nodes[2].as<graph_file::AttentionNode>()->rotary.has_value());
}

TEST_CASE("A graph's size is one clear whole number", "[input]") {
  for (const char* setting : {"graph.sizes.n=4.5", R"(graph.sizes.n="4.000")", "graph.rows=true"})
    check_refusal([&] { loosely_spelt_graph({setting}); }, "this is not a size");
}

}  // namespace
}  // namespace vp_npu::test

#include "compiler/graph_file/lowering.hpp"

#include <algorithm>
#include <set>

#include "compiler/graph_file/node_lowering.hpp"

namespace vp_npu::graph_file {
namespace {

// Results and the memory map list operators by name, and those that lowering adds may recur.
Graph with_namesakes_numbered(Graph graph) {
  std::set<std::string> taken{"control"};
  for (Operator& op : graph.operators) {
    const std::string name = op.name;
    for (int count = 2; !taken.insert(op.name).second; ++count)
      op.name = name + "_" + std::to_string(count);
  }
  return graph;
}

CacheShape cross_cache_of(const Workload& workload) {
  if (!workload.speech) return {};
  return {workload.graph->cross_heads, workload.speech->positions, workload.graph->head_dim,
          cache_format(workload), workload.batch};
}

Graph lower_tokens(const Workload& workload) {
  NodeLowering builder(workload, workload.graph->main);
  builder.decoder.shape_graph();
  builder.graph.cross_cache = cross_cache_of(workload);
  builder.lower_section(Section::kBefore);
  builder.placed_as = "attention";
  builder.cache.add_reorder();
  builder.cache.add_masks();

  builder.stage = Stage::kLayer;
  builder.lower_section(Section::kBlock);
  builder.decoder.start_head();
  builder.lower_section(Section::kAfter);

  builder.stage = Stage::kSetup;
  builder.placed_as = "attention";
  builder.cache.add_setup();
  return builder.graph;
}

// All rows go through in one pass, so one layer's keys and values are all that is kept.
Graph lower_rows(const Workload& workload, const Network& network, const RowFormat& cached,
                 const std::vector<LayerRun>& layer_runs) {
  NodeLowering builder(workload, network);
  Graph& graph = builder.graph;
  graph.cross_cache = cross_cache_of(workload);
  builder.placed_as = network.nodes.front().placed_as;
  if (!network.is_isolated) {
    graph.layers = network.layers;
    graph.layer_runs = layer_runs;
    graph.cache = {network.kv_heads, network.rows, workload.graph->head_dim, cached};
    graph.cache.is_kept = false;
  }
  builder.lower_section(Section::kBefore);
  builder.stage = Stage::kLayer;
  builder.lower_section(Section::kBlock);
  builder.stage = Stage::kOutput;
  builder.lower_section(Section::kAfter);

  for (std::size_t index = 0; index < network.tensors.size(); ++index) {
    const Tensor& tensor = network.tensors[index];
    if (tensor.is_input || tensor.is_output)
      graph.ends.push_back({builder.activation_of(index), tensor.is_input});
  }
  graph.logits = graph.ends.front().activation;
  // --dump has the cache and the mask of tokens alone.
  const auto is_of_attention = [](const Exposed& tensor) { return !tensor.view.is_activation(); };
  graph.exposed.erase(std::remove_if(graph.exposed.begin(), graph.exposed.end(), is_of_attention),
                      graph.exposed.end());
  return graph;
}

}  // namespace

Graph lower_main(const Workload& workload) {
  const Network& network = workload.graph->main;
  return with_namesakes_numbered(
      network.has_tokens()
          ? lower_tokens(workload)
          : lower_rows(workload, network, cache_format(workload), workload.layer_runs));
}

Graph lower_encoder(const Workload& workload) {
  const Network& network = *workload.graph->encoder;
  return with_namesakes_numbered(
      lower_rows(workload, network, {workload.precisions.activations}, {{0, network.layers}}));
}

}  // namespace vp_npu::graph_file

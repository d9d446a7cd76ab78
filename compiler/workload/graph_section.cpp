#include "compiler/workload/graph_section.hpp"

#include <algorithm>
#include <fmt/core.h>

#include "compiler/graph_file/reader.hpp"
#include "compiler/graph_file/tensor_uses.hpp"
#include "compiler/workload/graph_keys.hpp"
#include "compiler/workload/section_readers.hpp"
#include "compiler/workload/workload_keys.hpp"

namespace vp_npu {
namespace {

using graph_file::Description;
using graph_file::MatmulNode;
using graph_file::Node;
using graph_file::RouteNode;

Description read_description(WorkloadValues& values) {
  Settings settings;
  for (const Setting& setting : values.resolved()) {
    if (is_graph_key(setting.key) && !setting.is_null()) settings.push_back(setting);
  }
  Notices notices;
  Description graph = graph_file::read_graph(settings, notices);
  for (const std::string& notice : notices) values.notice(notice);
  return graph;
}

void settle_encoder(WorkloadValues& values, const Description& graph) {
  const char* family = "model.architecture";
  if (graph.encoder.has_value() != (values.text(family) == "whisper")) {
    throw InputError(values.origin(family),
                     graph.encoder ? "only whisper has an encoder" : "it needs graph.encoder",
                     graph.encoder ? "set it to whisper" : "add that, or choose another");
  }
  if (!graph.encoder) return;
  const Origin rows = values.origin("graph.encoder.rows");
  values.settle("model.audio_positions", graph.encoder->rows, &rows);
  values.settle("model.encoder_layers", graph.encoder->layers, &graph.encoder->layers_place);
}

void read_token_model(WorkloadValues& values, const Description& graph, Workload& workload) {
  ModelShape& model = workload.model;
  model.family = values.text("model.architecture");
  model.hidden_dim = graph.main.nodes.front().out.cols;
  model.vocab_size = graph.vocabulary;
  const Origin& embed = graph.main.nodes.front().place;
  const Origin vocabulary{embed.source, embed.key + ".vocabulary",
                          std::to_string(graph.vocabulary)};
  values.settle("model.vocab_size", graph.vocabulary, &vocabulary);
  workload.origins["model.vocab_size"] = vocabulary;
  model.max_positions = values.find<std::int64_t>("model.max_positions").value_or(0);
  model.learned_positions =
      std::any_of(graph.weights.begin(), graph.weights.end(),
                  [](const graph_file::NamedWeights& weights) { return weights.rows == 0; });
  values.assume("prefill.attention.mode", std::string("full"));
  model.windows = read_windows(values);
  settle_encoder(values, graph);
}

// An upper bound, which counts an element of a vector operator as one too.
void check_graph_work(const graph_file::Network& network, double tokens, double positions,
                      double& macs) {
  for (const Node& node : network.nodes) {
    const graph_file::Slice in = node.inputs.empty() ? node.out : node.inputs.front();
    auto each = static_cast<double>(std::max(in.cols, node.out.cols));
    if (const auto* matmul = node.as<MatmulNode>()) {
      const double cols = node.out.exists() ? node.out.cols : kMaxDimension;
      each = cols * std::max(in.cols, matmul->window);
    }
    if (node.as<graph_file::AttentionNode>() != nullptr) each *= 2 * positions;
    if (node.out.exists()) {
      if (const auto routing = network.tensors[node.out.tensor].routing)
        each *= network.nodes[*routing].as<RouteNode>()->experts.count;
    }
    macs += each * (in.rows != 0 ? in.rows : tokens) *
            (node.section == graph_file::Section::kBlock ? network.layers : 1);
    if (macs > kMaxMacs) {
      throw InputError(node.place,
                       fmt::format("the run has more MACs ({:.1e}) than can be counted", macs),
                       "use smaller sizes, fewer repeats or a shorter context");
    }
  }
}

// Only the embedding's result goes from one stage or executor to the next.
void check_passage(const graph_file::Network& network, const Origin& splitting) {
  const graph_file::Slice& hidden = network.nodes.front().out;
  const graph_file::Tensor* other = network.is_whole(hidden)
                                        ? graph_file::other_passing_tensor(network, hidden.tensor)
                                        : &network.tensors[hidden.tensor];
  if (other == nullptr) return;
  throw InputError(splitting,
                   fmt::format("only the result of embed can pass between the layers' executors, "
                               "and the graph passes {} too",
                               other->name),
                   "leave this key out");
}

}  // namespace

void read_graph_section(WorkloadValues& values, Workload& workload) {
  workload.graph = std::make_shared<const Description>(read_description(values));
  const Description& graph = *workload.graph;
  ModelShape& model = workload.model;
  workload.has_tokens = graph.main.has_tokens();
  model.layers = graph.main.is_isolated ? 0 : graph.main.layers;
  model.kv_heads = graph.main.kv_heads;
  model.head_dim = graph.head_dim;
  values.settle("model.num_layers", model.layers, &graph.main.layers_place);
  for (const Node& node : graph.main.nodes) {
    if (node.as<RouteNode>() == nullptr) continue;
    model.experts = node.as<RouteNode>()->experts;
    const Origin place{node.place.source, node.place.key + ".op", R"("route")"};
    values.settle("model.num_experts", model.experts.count, &place);
  }
  if (workload.has_tokens) return read_token_model(values, graph, workload);
  values.assume("model.logits_dtype", std::string("fp32"));
}

void check_graph_fits(const WorkloadValues& values, const Workload& workload) {
  const Description& graph = *workload.graph;
  const std::int64_t heard = graph.encoder ? graph.encoder->rows : 0;
  double macs = 0;
  check_graph_work(graph.main, workload.sequences() * workload.context_len,
                   std::max({workload.context_len, graph.main.rows, heard}), macs);
  if (graph.encoder) check_graph_work(*graph.encoder, 0, heard, macs);

  if (workload.gpu_layers) check_passage(graph.main, values.origin("model.gpu_layers"));
  if (workload.pipeline_stages > 1)
    check_passage(graph.main, values.origin("model.pipeline_stages"));
  if (!workload.vocab_subset.empty() && !graph_file::has_plain_head(graph.main)) {
    throw InputError(values.origin("decode.vocab_subset"),
                     "the graph's logits do not come from one matrix without a bias",
                     "leave this key out");
  }
}

std::set<std::string> placed_operators(const Description& graph) {
  std::set<std::string> names;
  for (const Node& node : graph.main.nodes) names.insert(node.placed_as);
  if (graph.encoder) names.insert(graph.encoder->nodes.front().placed_as);
  return names;
}

std::set<std::string> layer_matrices(const Description& graph) {
  std::set<std::string> names;
  for (const Node& node : graph.main.nodes) {
    const auto* matmul = node.as<MatmulNode>();
    if (matmul == nullptr || matmul->routing || node.section != graph_file::Section::kBlock)
      continue;
    for (const ConstantPart& part : matmul->parts) names.insert(part.name);
  }
  return names;
}

}  // namespace vp_npu

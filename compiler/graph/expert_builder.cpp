// A mixture of experts. The choices of all tokens are sorted by expert, so that each expert's
// weights are read once a pass, and only if some token chose it.
#include "compiler/graph/layer_builder.hpp"
#include "compiler/memory/expert_table.hpp"

namespace vp_npu {

// The choice hangs on small differences between scores, and the matrix is small.
WeightFormat LayerBuilder::router_format() const {
  const WeightFormat& weights = precisions_.weights;
  return weights.stored == DataType::kInt4 ? usual_format(DataType::kInt8) : weights;
}

Routing LayerBuilder::route(const std::string& name, const View& scores, const Experts& experts) {
  const auto list = [&](const char* role, DataType type) {
    return pinned_activation(role, experts.per_token, {type});
  };
  const Routing routing{
      list("expert_weights", DataType::kFp32),
      list("expert_places", DataType::kInt32),
      list("expert_sources", DataType::kInt32),
      pinned_activation("expert_groups", ExpertTable{experts.count}.words(), {DataType::kInt32}),
      scores,
      experts.normalises};
  graph.activations[routing.groups.index].rows = 1;
  add(name, routing);
  return routing;
}

View LayerBuilder::mix_experts(const View& input) {
  const Experts& experts = model_.experts;
  graph.activations[input.index].is_pinned = true;
  const View scores = activation("router", experts.count, {DataType::kFp32});
  add("router",
      projection(scores, input,
                 matrix("router", input.cols, router_format(), {{"router", experts.count}})));
  const Routing routing = route("route", scores, experts);

  const auto project_groups = [&](const std::string& name, const View& in, const Parts& parts,
                                  const View& sources) {
    const std::size_t weights = matrix(name, in.cols, precisions_.weights, parts);
    graph.constants[weights].experts = experts.count;
    const View out = activation(name, graph.constants[weights].rows);
    Projection op = projection(out, in, weights);
    op.groups = routing.groups;
    op.sources = sources;
    add(name, op);
    return out;
  };
  rows_per_token = experts.per_token;
  const View active = activate(
      project_groups("expert_" + placed_as, input, widening_parts("expert_"), routing.sources));
  placed_as = "down_proj";
  const View results =
      project_groups("expert_down_proj", active, {{"expert_down", model_.hidden_dim}}, {});
  graph.activations[results.index].is_pinned = true;
  rows_per_token = 1;

  const View out = activation("mix_experts", model_.hidden_dim);
  add("mix_experts", Mixture{out, results, routing.places, routing.weights});
  return out;
}

}  // namespace vp_npu

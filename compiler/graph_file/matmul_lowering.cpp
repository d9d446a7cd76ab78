#include <algorithm>

#include "compiler/graph/formula_weights.hpp"
#include "compiler/graph/mel_tables.hpp"
#include "compiler/graph_file/node_lowering.hpp"
#include "compiler/graph_file/tensor_uses.hpp"

namespace vp_npu::graph_file {

// The array takes integer activations in blocks with scales. A tensor that has a type of its own,
// an input and a convolution's frames are taken as they are.
View NodeLowering::matmul_input(const MatmulNode& work) {
  const Slice& slice = node().inputs[0];
  for (const auto& [copied, copy] : quantised_) {
    if (copied == slice && work.window == 0) return copy;
  }
  View in = view(slice);
  const Tensor& tensor = network_.tensors[slice.tensor];
  if (work.window != 0) {
    in.cols = work.window;
    in.row_step = work.stride;
  } else if (input_format(in.cols).block_cols != 0 && in.format.block_cols == 0 &&
             tensor.type == DataType::kNone && !tensor.is_input) {
    take_rows(slice);
    const View copy = projection_input(tensor.name + "_quantised", in.cols);
    const bool was_exposed = !graph.exposed.empty() && graph.exposed.back().view.is_same(in) &&
                             graph.operators[graph.exposed.back().after].stage == stage;
    add_elementwise(tensor.name + "_quantise", Opcode::kConvert, copy, in);
    if (was_exposed)
      graph.exposed.back() = {graph.exposed.back().name, graph.operators.size() - 1, copy};
    in = quantised_.emplace_back(slice, copy).second;
  }
  return in;
}

WeightFormat NodeLowering::weight_format(const MatmulNode& work) const {
  const Precisions& precisions = workload_.precisions;
  if (work.precision != DataType::kNone) return usual_format(work.precision);
  if (gives_scores<SampleNode>(network_, node())) return precisions.lm_head;
  return gives_scores<RouteNode>(network_, node()) ? router_format() : precisions.weights;
}

std::size_t NodeLowering::weights_of(const MatmulNode& work, std::int64_t cols) {
  if (work.kind == MatmulKind::kFourier || work.kind == MatmulKind::kMel) {
    graph.constants.push_back(work.kind == MatmulKind::kMel ? mel_filters(node().out.cols)
                                                            : fourier_table());
    return graph.constants.size() - 1;
  }
  const WeightFormat format = weight_format(work);
  const ConstantPart& first = work.parts.front();
  if (decoder.has_subset() && gives_scores<SampleNode>(network_, node()))
    return decoder.subset_matrix(first.name, cols, format);

  // An embedding's table serves the head too, if that names it.
  const Constant* table = network_.has_tokens() ? &graph.constants.front() : nullptr;
  if (table != nullptr && stage != Stage::kLayer && work.precision == DataType::kNone &&
      work.parts.size() == 1 && table->name == first.name && table->rows == first.size &&
      table->cols == cols && gives_scores<SampleNode>(network_, node())) {
    return 0;
  }
  const std::size_t weights = matrix(node().name, cols, format, work.parts);
  Constant& constant = graph.constants[weights];
  if (work.kind == MatmulKind::kConvolution) put_taps_first(constant, node().inputs[0].cols);
  if (work.routing) constant.experts = routings_.at(*work.routing).scores.cols;
  return weights;
}

void NodeLowering::lower(const MatmulNode& work) {
  const View in = matmul_input(work);
  placed_as = node().placed_as;
  if (work.kind == MatmulKind::kCrossCache) {
    take_rows(network_.rows, std::nullopt);
    return fill_cross_cache(node().name, in, weights_of(work, in.cols), work.biases);
  }

  take_rows(node().out);
  const bool may_be_adapted = stage == Stage::kLayer && !work.routing;
  const std::vector<View> updates =
      may_be_adapted ? adapt(node().name, in, work.parts) : std::vector<View>();
  const std::size_t weights = weights_of(work, in.cols);
  const View out = result();
  Projection op = projection(out, in, weights);
  if (work.routing) op.groups = routings_.at(*work.routing).groups;
  if (work.routing && !network_.tensors[node().inputs[0].tensor].routing) {
    op.sources = routings_.at(*work.routing).sources;
    graph.activations[in.index].is_pinned = true;
  }
  add(node().name, op);
  if (!work.biases.empty()) add_biases(node().name, out, work.biases);
  add_updates(out, work.parts, updates);
}

void NodeLowering::lower(const RouteNode& work) {
  const View scores = view(node().inputs[0]);
  take_rows(network_.rows, std::nullopt);
  placed_as = node().placed_as;
  routings_[index_] = route(node().name, scores, work.experts);
}

void NodeLowering::lower(const MixNode& /*work*/) {
  const Slice& slice = node().inputs[0];
  const Routing& routing = routings_.at(*network_.tensors[slice.tensor].routing);
  const View in = view(slice);
  add(node().name, Mixture{result(), in, routing.places, routing.weights});
}

}  // namespace vp_npu::graph_file

#include "compiler/graph/graph.hpp"

#include <algorithm>
#include <numeric>

namespace vp_npu {
namespace {

struct ViewLister {
  using Views = std::vector<View>;
  Views operator()(const Embedding& op) const { return {op.out}; }
  Views operator()(const Projection& op) const {
    Views views{op.in, op.groups, op.sources};
    if (op.norm) views.push_back(op.norm->a);
    for (const Segment& segment : op.segments) {
      views.push_back(segment.out);
      for (const Step& step : segment.steps) views.push_back(step.op.b);
    }
    return views;
  }
  Views operator()(const Rowwise& op) const { return {op.out, op.a, op.b, op.c}; }
  Views operator()(const Attention& op) const { return {op.out, op.queries, op.keys, op.values}; }
  Views operator()(const Sampling& op) const { return {op.logits}; }
  Views operator()(const MaskWrite& op) const { return {op.out}; }
  Views operator()(const MaskedAttention& op) const {
    Views views = (*this)(op.inner);
    views.insert(views.end(), {op.mask, op.window_mask});
    return views;
  }
  Views operator()(const CacheAppend& op) const { return {op.keys, op.values}; }
  Views operator()(const KeyRearrangement& /*op*/) const { return {}; }
  Views operator()(const CacheReorder& /*op*/) const { return {}; }
  Views operator()(const Call& op) const { return op.views; }
  Views operator()(const RangeLimit& op) const { return {op.out, op.in}; }
  Views operator()(const Routing& op) const {
    return {op.weights, op.places, op.sources, op.groups, op.scores};
  }
  Views operator()(const Mixture& op) const { return {op.out, op.in, op.places, op.weights}; }
};

}  // namespace

std::int64_t Segment::unit_cols() const {
  std::int64_t unit = 1;
  for (const Step& step : steps) unit = std::lcm(unit, step.op.unit_cols);
  return unit;
}

std::int64_t Graph::layers_to_run() const {
  std::int64_t count = 0;
  for (const LayerRun& run : layer_runs) count += run.count;
  return count;
}

bool Graph::runs_layer(std::int64_t layer) const {
  return std::any_of(layer_runs.begin(), layer_runs.end(), [&](const LayerRun& run) {
    return layer >= run.first && layer < run.first + run.count;
  });
}

std::vector<View> views_of(const Operator& op) {
  return std::visit(ViewLister{}, op.work);
}

}  // namespace vp_npu

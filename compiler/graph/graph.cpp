#include "compiler/graph/graph.hpp"

namespace vp_npu {
namespace {

struct ViewLister {
  using Views = std::vector<View>;
  Views operator()(const Embedding& op) const { return {op.out}; }
  Views operator()(const Projection& op) const { return {op.out, op.in}; }
  Views operator()(const Rowwise& op) const { return {op.out, op.a, op.b, op.c}; }
  Views operator()(const Attention& op) const { return {op.out, op.queries, op.keys, op.values}; }
  Views operator()(const Sampling& op) const { return {op.logits}; }
};

}  // namespace

std::vector<View> views_of(const Operator& op) {
  return std::visit(ViewLister{}, op.work);
}

}  // namespace vp_npu

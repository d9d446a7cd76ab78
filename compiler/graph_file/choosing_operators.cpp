// The operators that choose experts and tokens.
#include <fmt/core.h>

#include "compiler/graph_file/operator_table.hpp"
#include "models/arch/limits.hpp"

namespace vp_npu::graph_file {
namespace {

// A choice hangs on small differences, so its scores are fp32.
Slice read_scores(NodeReader& reader) {
  const Slice in = reader.read("in");
  reader.require_unrouted("in", in);
  Tensor& scores = reader.tensor_of(in);
  if (!reader.network.is_whole(in) || scores.first_section != reader.node.section) {
    reader.fields.refuse("in", "this is a slice, or comes from across the repeated block's edge",
                         "convert it to a new tensor first");
  }
  if (scores.type != DataType::kNone && scores.type != DataType::kFp32)
    reader.fields.refuse("in", "scores are fp32", "leave out the type of " + scores.name);
  for (const Node& node : reader.network.nodes) {
    if (node.as<AttentionNode>() == nullptr || scores.type == DataType::kFp32) continue;
    if (node.out.tensor == in.tensor || node.inputs.front().tensor == in.tensor)
      reader.fields.refuse("in", "attention uses it too", "convert it to a new tensor first");
  }
  scores.type = DataType::kFp32;
  return in;
}

}  // namespace

void read_route(NodeReader& reader) {
  if (reader.node.section != Section::kBlock || reader.is_encoder)
    reader.refuse("experts belong in the graph's repeated block", "move this there");
  const Slice scores = read_scores(reader);
  if (scores.cols < 2 || scores.cols > kMostExperts) {
    reader.fields.refuse("in", fmt::format("it scores {} experts", scores.cols),
                         fmt::format("give it 2 to {} columns", kMostExperts));
  }
  reader.node.work = RouteNode{{scores.cols, reader.fields.size("top_k", scores.cols),
                                reader.fields.flag("normalize", true)}};
}

void read_mix(NodeReader& reader) {
  const Slice in = reader.read("in");
  if (!reader.tensor_of(in).routing) {
    reader.fields.refuse("in", "its rows are not those of experts",
                         R"(give it the result of a matmul with "routing")");
  }
  reader.node.work = MixNode{};
  reader.write(in.rows, in.cols);
}

void read_sample(NodeReader& reader) {
  if (!reader.network.has_tokens())
    reader.refuse("this graph has no tokens", R"(give a tensor "output": true instead)");
  if (reader.network.nodes.size() + 1 != reader.listing.entries.size() || !reader.is_in_head())
    reader.refuse("the token is chosen last, after the repeated block", "move this to the end");
  const Slice logits = read_scores(reader);
  if (logits.cols != reader.graph.vocabulary) {
    reader.fields.refuse("in",
                         fmt::format("it has {} columns, and the vocabulary {} tokens", logits.cols,
                                     reader.graph.vocabulary),
                         "give it a column for each token");
  }
  reader.node.work = SampleNode{};
}

}  // namespace vp_npu::graph_file

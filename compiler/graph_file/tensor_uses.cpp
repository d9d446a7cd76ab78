#include "compiler/graph_file/tensor_uses.hpp"

#include <algorithm>

namespace vp_npu::graph_file {
namespace {

struct Use {
  const Node& node;
  const Slice& slice;
  bool writes;
};

std::vector<Use> uses_of(const Network& network, std::size_t tensor, std::size_t first_node = 0) {
  std::vector<Use> uses;
  for (std::size_t index = first_node; index < network.nodes.size(); ++index) {
    const Node& node = network.nodes[index];
    for (const Slice& input : node.inputs) {
      if (input.tensor == tensor) uses.push_back({node, input, false});
    }
    if (node.out.exists() && node.out.tensor == tensor) uses.push_back({node, node.out, true});
  }
  return uses;
}

bool writes_blocks(const Node& node, std::int64_t block_cols) {
  const auto* work = node.as<VectorNode>();
  return work != nullptr && work->unit_cols % block_cols == 0;
}

bool is_compilers_own(const Tensor& tensor) {
  return tensor.type == DataType::kNone && !tensor.is_input && !tensor.is_output;
}

}  // namespace

bool needs_pinning(const Network& network, std::size_t tensor) {
  const Tensor& whole = network.tensors[tensor];
  const std::vector<Use> uses = uses_of(network, tensor);
  // Its life would seem to end within the first layer.
  const bool ends_in_block =
      whole.first_section == Section::kBefore && uses.back().node.section == Section::kBlock;
  const auto is_addressed_in_dram = [&](const Use& use) {
    const auto* matmul = use.node.as<MatmulNode>();
    return use.slice.row_step != 1 || use.node.as<RangeLimitNode>() != nullptr ||
           (use.writes ? use.slice.rows != whole.rows
                       : use.node.as<MixNode>() != nullptr || (matmul && matmul->window != 0));
  };
  return whole.is_input || whole.is_output || ends_in_block ||
         std::any_of(uses.begin(), uses.end(), is_addressed_in_dram);
}

bool is_for_matmuls(const Network& network, std::size_t tensor, std::int64_t block_cols) {
  const std::vector<Use> uses = uses_of(network, tensor);
  return is_compilers_own(network.tensors[tensor]) &&
         std::all_of(uses.begin(), uses.end(),
                     [&](const Use& use) {
                       return network.is_whole_width(use.slice) &&
                              (use.writes ? writes_blocks(use.node, block_cols)
                                          : use.node.as<MatmulNode>() != nullptr);
                     }) &&
         !uses.back().writes;
}

bool result_is_for_matmuls(const Network& network, std::size_t node, std::int64_t block_cols) {
  const Node& writer = network.nodes[node];
  const Tensor& tensor = network.tensors[writer.out.tensor];
  if (!writes_blocks(writer, block_cols) || !is_compilers_own(tensor) ||
      tensor.first_section != writer.section) {
    return false;
  }
  const std::vector<Use> uses = uses_of(network, writer.out.tensor, node + 1);
  return !uses.empty() && std::all_of(uses.begin(), uses.end(), [&](const Use& use) {
    const auto* matmul = use.node.as<MatmulNode>();
    return !use.writes && use.slice == writer.out && use.node.section == writer.section &&
           matmul != nullptr && matmul->window == 0;
  });
}

bool is_last_use(const Network& network, std::size_t node, std::size_t input) {
  const Node& reader = network.nodes[node];
  const Slice& slice = reader.inputs[input];
  const Tensor& tensor = network.tensors[slice.tensor];
  const std::vector<Use> uses = uses_of(network, slice.tensor, node);
  return !tensor.is_input && !tensor.is_output && tensor.first_section == reader.section &&
         std::none_of(uses.begin(), uses.end(), [&](const Use& use) {
           return &use.slice != &slice && use.slice.overlaps(slice);
         });
}

const Tensor* other_passing_tensor(const Network& network, std::size_t hidden) {
  for (std::size_t tensor = 0; tensor < network.tensors.size(); ++tensor) {
    const std::vector<Use> uses = uses_of(network, tensor);
    if (tensor != hidden && !uses.empty() && uses.front().node.section != uses.back().node.section)
      return &network.tensors[tensor];
  }
  return nullptr;
}

bool has_plain_head(const Network& network) {
  const Slice& logits = network.nodes.back().inputs.front();
  const std::vector<Use> uses = uses_of(network, logits.tensor);
  const auto* head = uses.front().node.as<MatmulNode>();
  const auto is_in_place = [&](const Use& use) {
    const auto* work = use.node.as<VectorNode>();
    return work != nullptr && work->constant == VectorNode::Constant::kNone &&
           use.node.inputs == std::vector{logits} && use.node.out == logits;
  };
  return head != nullptr && head->parts.size() == 1 && head->biases.empty() &&
         uses.front().slice == logits && std::all_of(uses.begin() + 1, uses.end() - 1, is_in_place);
}

}  // namespace vp_npu::graph_file

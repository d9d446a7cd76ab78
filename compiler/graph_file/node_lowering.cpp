#include "compiler/graph_file/node_lowering.hpp"

#include <algorithm>

#include "compiler/graph/formula_weights.hpp"
#include "compiler/graph/rotary_table.hpp"
#include "compiler/graph_file/tensor_uses.hpp"

namespace vp_npu::graph_file {

NodeLowering::NodeLowering(const Workload& workload, const Network& network)
    : LayerBuilder(workload),
      decoder(*this, workload),
      workload_(workload),
      network_(network),
      views_(network.tensors.size()) {}

void NodeLowering::lower_section(Section section) {
  quantised_.clear();
  for (; index_ < network_.nodes.size() && node().section == section; ++index_) {
    std::visit([this](const auto& work) { lower(work); }, node().work);
    if (!node().dump.empty()) expose(node().dump, result_);
  }
  take_rows(network_.rows, std::nullopt);
}

void NodeLowering::take_rows(std::int64_t count, const std::optional<std::size_t>& routing) {
  rows = count == network_.rows ? 0 : count;
  rows_per_token = routing ? network_.nodes[*routing].as<RouteNode>()->experts.per_token : 1;
}

void NodeLowering::take_rows(const Slice& slice) {
  take_rows(slice.rows, network_.tensors[slice.tensor].routing);
}

View NodeLowering::new_activation(std::size_t index) {
  const Tensor& tensor = network_.tensors[index];
  take_rows(tensor.rows, tensor.routing);
  if (network_.has_tokens() && network_.nodes.back().inputs.front().tensor == index)
    return decoder.new_logits(tensor.cols);
  RowFormat format = input_format(tensor.cols);
  if (format.block_cols == 0 || !is_for_matmuls(network_, index, format.block_cols))
    format = {tensor.type != DataType::kNone ? tensor.type : workload_.precisions.activations};
  return needs_pinning(network_, index) ? pinned_activation(tensor.name, tensor.cols, format)
                                        : activation(tensor.name, tensor.cols, format);
}

View NodeLowering::view(const Slice& slice) {
  std::optional<View>& all = views_[slice.tensor];
  if (!all) all = new_activation(slice.tensor);
  // The logits of a subset are narrower than their tensor.
  View part = network_.is_whole_width(slice) ? *all : all->columns(slice.first_col, slice.cols);
  part.first_row = slice.first_row;
  part.row_step = slice.row_step;
  return decoder.seen(part);
}

// Operators that are added from here on are the node's own.
View NodeLowering::result() {
  const Slice& out = node().out;
  const auto is_stale = [&](const auto& copy) { return copy.first.overlaps(out); };
  quantised_.erase(std::remove_if(quantised_.begin(), quantised_.end(), is_stale),
                   quantised_.end());
  result_ = view(out);
  take_rows(out);
  placed_as = node().placed_as;
  const std::int64_t block_cols = input_format(out.cols).block_cols;
  if (block_cols != 0 && result_.format.block_cols == 0 &&
      result_is_for_matmuls(network_, index_, block_cols)) {
    result_ = quantised_.emplace_back(out, projection_input(node().name, out.cols)).second;
  }
  return result_;
}

void NodeLowering::lower(const EmbedNode& work) {
  const std::size_t table =
      matrix(work.table.name, node().out.cols, workload_.precisions.lm_head, {work.table});
  add(node().name, Embedding{result(), table, work.scale});
}

View NodeLowering::constant_operand(const VectorNode& work) {
  if (work.constant == VectorNode::Constant::kRow) return vector(node().name, {work.weights});
  if (work.constant == VectorNode::Constant::kZeros)
    return broadcast(row_of_zeros(node().name + "_zeros", work.weights.size));
  const std::string& name = work.weights.name;
  const std::int64_t positions =
      network_.has_tokens() ? workload_.learned_positions() : work.weights.size;
  const DataType type = workload_.precisions.activations;
  const View table =
      by_position({name, positions, node().out.cols, {type, type}, {{name, positions}}});
  graph.constants.back().per_layer = stage == Stage::kLayer;
  return table;
}

void NodeLowering::lower(const VectorNode& work) {
  std::vector<View> operands;
  for (const Slice& input : node().inputs) operands.push_back(view(input));
  const View out = result();
  if (work.constant != VectorNode::Constant::kNone) operands.push_back(constant_operand(work));
  if (work.bias) operands.push_back(vector(node().name + "_bias", {*work.bias}));
  operands.resize(3);
  const std::int64_t unit_cols = std::max({std::int64_t{1}, work.unit_cols, out.format.block_cols});
  add(node().name, Rowwise{work.opcode, out, operands[0], operands[1], operands[2], unit_cols,
                           work.alpha, work.beta});
}

// Turns the queries, and the keys on their way into the cache. Returns the queries.
View NodeLowering::write_cache(const AttentionNode& work, const View& keys, const View& values) {
  const std::int64_t head_dim = graph.cache.head_dim;
  View queries = view(node().inputs[0]);
  Rowwise write_keys{Opcode::kConvert, keys, view(node().inputs[1]), {}, {}, head_dim};
  const Rowwise write_values{Opcode::kConvert, values, view(node().inputs[2]), {}, {}, head_dim};
  take_rows(network_.rows, std::nullopt);
  if (work.rotary) {
    ModelShape model;
    model.rotary_dim = work.rotary->cols;
    model.rope_theta = work.rotary->theta;
    model.local_rope_theta = graph.windows.positions != 0 ? work.rotary->local_theta : 0;
    model.rope_scaling = work.rotary->scaling;
    write_keys.opcode = Opcode::kRotary;
    write_keys.b = by_position(rotary_table(model, graph.cache.positions));
    const View turned = is_last_use(network_, index_, 0)
                            ? queries
                            : activation("q_rotary", queries.cols, queries.format);
    add("q_rotary", Rowwise{Opcode::kRotary, turned, queries, write_keys.b, {}, head_dim});
    queries = turned;
  }
  add("k_cache_write", write_keys);
  add("v_cache_write", write_values);
  return queries;
}

void NodeLowering::lower(const AttentionNode& work) {
  const bool is_cross = node().inputs.size() == 1;
  const CacheShape& shape = is_cross ? graph.cross_cache : graph.cache;
  const auto cached = [&](View::Kind kind) {
    take_rows(network_.rows, std::nullopt);
    return is_cross ? View{kind, View::kCrossCache, 0, shape.heads * shape.head_dim, shape.format}
                    : cache.destination(kind);
  };
  const View keys = cached(View::Kind::kKeys);
  const View values = cached(View::Kind::kValues);
  const View queries = is_cross ? view(node().inputs[0]) : write_cache(work, keys, values);
  const Attention attention{
      result(),   queries,      keys,          values, queries.cols / keys.cols,
      work.scale, work.softcap, work.is_causal};
  is_cross ? add(node().name, attention) : cache.add_attention(node().name, attention);
}

void NodeLowering::lower(const RangeLimitNode& work) {
  const View in = view(node().inputs[0]);
  add(node().name, RangeLimit{result(), in, work.range, work.scale, work.offset});
}

void NodeLowering::lower(const SampleNode& /*work*/) {
  decoder.add_sampling(view(node().inputs[0]), node().name, node().placed_as);
}

}  // namespace vp_npu::graph_file

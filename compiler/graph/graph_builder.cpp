#include "compiler/graph/graph_builder.hpp"

#include <numeric>
#include <utility>

namespace vp_npu {
namespace {

std::int64_t total_size(const std::vector<ConstantPart>& parts) {
  std::int64_t size = 0;
  for (const ConstantPart& part : parts) size += part.size;
  return size;
}

}  // namespace

void GraphBuilder::expose(const std::string& name, const View& view) {
  graph.exposed.push_back({name, graph.operators.size() - 1, view});
}

View GraphBuilder::activation(const std::string& name, std::int64_t cols, const RowFormat& format) {
  graph.activations.push_back(
      {name, stage, cols, format, rows, /*is_pinned=*/rows != 0, rows_per_token});
  return {View::Kind::kActivation, graph.activations.size() - 1, 0, cols, format};
}

View GraphBuilder::activation(const std::string& name, std::int64_t cols) {
  return activation(name, cols, {precisions_.activations});
}

View GraphBuilder::pinned_activation(const std::string& name, std::int64_t cols,
                                     const RowFormat& format) {
  const View view = activation(name, cols, format);
  graph.activations.back().is_pinned = true;
  return view;
}

RowFormat GraphBuilder::input_format(std::int64_t cols) const {
  const DataType type = precisions_.projection_inputs;
  return {type, is_integer(type) ? std::gcd(precisions_.activation_group, cols) : 0};
}

std::size_t GraphBuilder::matrix(const std::string& name, std::int64_t cols,
                                 const WeightFormat& format,
                                 const std::vector<ConstantPart>& parts) {
  Constant weights{name, total_size(parts), cols, format, parts};
  weights.in_panels = true;
  weights.input_block_cols = input_format(cols).block_cols;
  return constant(weights);
}

Projection GraphBuilder::projection(const View& out, const View& in, std::size_t weights) const {
  const WeightFormat& format = graph.constants[weights].format;
  Rowwise finish{Opcode::kConvert};
  if (is_integer(format.stored) && format.group == 0) {
    finish.opcode = Opcode::kMul;
    finish.b = {View::Kind::kRowScales, weights, 0, out.cols, {kScaleType}};
  }
  return {in, weights, {{out, {0}, {{finish}}}}};
}

View GraphBuilder::vector(const std::string& name, const std::vector<ConstantPart>& parts) {
  const DataType type = precisions_.activations;
  const std::int64_t cols = total_size(parts);
  Constant row{name, 1, cols, {type, type}, parts};
  row.parts_are_columns = true;
  return broadcast(row);
}

View GraphBuilder::broadcast(const Constant& row) {
  return {View::Kind::kBroadcast, constant(row), 0, row.cols, {row.format.stored}};
}

View GraphBuilder::by_position(const Constant& table) {
  graph.constants.push_back(table);
  return {
      View::Kind::kByPosition, graph.constants.size() - 1, 0, table.cols, {table.format.stored}};
}

std::size_t GraphBuilder::constant(Constant matrix) {
  matrix.per_layer = stage == Stage::kLayer;
  graph.constants.push_back(std::move(matrix));
  return graph.constants.size() - 1;
}

}  // namespace vp_npu

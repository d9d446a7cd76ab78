#include "compiler/graph_file/node_reader.hpp"

#include <algorithm>
#include <fmt/core.h>

#include "compiler/graph_file/weight_names.hpp"

namespace vp_npu::graph_file {

NodeReader::NodeReader(const NetworkReading& shared)
    : NetworkReading(shared),
      entry(listing.entries[network.nodes.size()]),
      fields(entry.fields),
      node{entry.repetition ? fmt::format("{}_{}", entry.name, *entry.repetition) : entry.name,
           fields.place(), entry.section} {}

void NodeReader::refuse(const std::string& problem, const std::string& remedy) const {
  throw InputError(node.place, problem, remedy);
}

Slice NodeReader::read(const std::string& key) {
  Slice slice = network.nodes.empty() ? Slice{} : network.nodes.back().out;
  if (key != "in" || fields.has(key) || !slice.exists()) {
    const std::string name = tensor_name_in(fields.text(key));
    if (!scope.has(name) || !scope.is_written(scope.find(fields, key)))
      refuse_late_writer(listing, network.nodes.size(), name, fields.place(key));
    slice = scope.find(fields, key);
  }
  if (!scope.is_written(slice)) {
    fields.refuse(key, "nothing has written all of it",
                  network.has_tokens() || is_encoder
                      ? "write it first"
                      : R"(write it first, or give it "input": true)");
  }
  Tensor& tensor = tensor_of(slice);
  if (tensor.type == DataType::kInt32)
    fields.refuse(key, "no operator reads int32", "give " + tensor.name + " another type");
  if (tensor.routing && tensor.first_section != node.section)
    fields.refuse(key, "experts' rows do not leave their block", "mix them first");
  if (!tensor.first_section) tensor.first_section = node.section;
  return node.inputs.emplace_back(slice);
}

Slice NodeReader::read_beside(const std::string& key, const Slice& first, std::int64_t cols) {
  const Slice slice = read(key);
  if (cols == 0) cols = slice.cols;
  if (slice.rows != first.rows || slice.cols != cols) {
    fields.refuse(key,
                  fmt::format("it has {}, but {} needs {}", shape_text(slice.rows, slice.cols),
                              tensor_of(first).name, shape_text(first.rows, cols)),
                  "change one of the two, or take a slice");
  }
  if (tensor_of(slice).routing != tensor_of(first).routing) {
    fields.refuse(key, "its rows are not routed as those of " + tensor_of(first).name,
                  "mix the experts' rows first");
  }
  return slice;
}

void NodeReader::write(std::int64_t rows, std::int64_t cols, std::optional<std::size_t> routing) {
  checked_size(cols, node.place);
  if (node.section == Section::kBlock && rows != network.rows) {
    refuse(fmt::format("it works on {} rows, and the repeated block on {}", rows, network.rows),
           "move it out of the block");
  }
  fields.refuse_both("type", "out");
  if (fields.has("out")) {
    node.out = scope.find(fields, "out");
    check_target(rows, cols, routing);
  } else {
    Tensor fresh{entry.name, node.place, cols, rows};
    if (fields.has("type"))
      fresh.type = data_type_named(fields.choice("type", {"fp16", "bf16", "fp32"})).value();
    fresh.routing = routing;
    node.out = scope.add(fresh, /*takes_over=*/entry.repetition > 0);
  }
  Tensor& tensor = tensor_of(node.out);
  if (!tensor.first_section) tensor.first_section = node.section;
  scope.mark_written(node.out);
}

void NodeReader::check_target(std::int64_t rows, std::int64_t cols,
                              std::optional<std::size_t> routing) {
  constexpr const char* kNewTensor = R"(leave "out" out, and the result is a new tensor)";
  const Tensor& tensor = tensor_of(node.out);
  if (node.out.rows != rows || node.out.cols != cols) {
    fields.refuse("out",
                  fmt::format("it has {}, but the result has {}",
                              shape_text(node.out.rows, node.out.cols), shape_text(rows, cols)),
                  "change one of the two, or take a slice");
  }
  if (node.out.row_step != 1 && rows > 2)
    fields.refuse("out", "only a result of two rows may skip those between", kNewTensor);
  if (tensor.is_input) fields.refuse("out", "this is an input of the graph", kNewTensor);
  if (tensor.routing != routing)
    fields.refuse("out", "its rows are not routed as the result's", kNewTensor);
  if (is_in_head() && tensor.first_section.value_or(Section::kAfter) != Section::kAfter)
    fields.refuse("out", "after the repeated block, earlier tensors are only read", kNewTensor);
  if (tensor.type == DataType::kInt32 && node.as<MatmulNode>() == nullptr)
    fields.refuse("out", "only a matmul writes int32", "give it another type");
  // A tile of a vector operator is read whole before it is written.
  const bool works_in_place = node.as<VectorNode>() != nullptr;
  for (const Slice& input : node.inputs) {
    if (input.overlaps(node.out) && !(works_in_place && input == node.out))
      fields.refuse("out", "it overlaps what the operator still has to read", kNewTensor);
  }
}

std::string NodeReader::weights(const Fields& owner, const std::string& usual_name,
                                NamedWeights shape) {
  if (node.section == Section::kBlock) shape.layers = network.layers;
  const bool recurs = shape.layers != 0 || entry.repetition;
  shape.place = owner.place("weights");
  shape.name =
      owner.has("weights") ? owner.text("weights") : usual_weights(is_encoder, usual_name, recurs);
  return record(shape);
}

std::optional<std::string> NodeReader::bias(const Fields& owner, bool is_usual, std::int64_t cols) {
  const bool is_named = owner.holds_text("bias") && !owner.holds_flag("bias");
  if (!is_named && !owner.flag("bias", is_usual)) return std::nullopt;
  const NamedWeights& of = graph.weights.back();
  return record({is_named ? owner.text("bias") : usual_bias(of.name), owner.place("bias"), 1, cols,
                 of.layers});
}

std::string NodeReader::record(NamedWeights weights) {
  if (entry.repetition) weights.name = filled(weights.name, kLayerPlaceholder, *entry.repetition);
  check_placeholders(weights);
  return source_name(graph.weights.emplace_back(weights).name);
}

void NodeReader::require_positions() const {
  if (is_in_head()) refuse("after the repeated block, rows no longer have positions", "move it up");
}

void NodeReader::require_unrouted(const std::string& key, const Slice& slice) {
  if (tensor_of(slice).routing)
    fields.refuse(key, "it has a row for each choice of an expert", "mix them first");
}

void NodeReader::require_floats(const std::string& key, const Slice& slice) {
  const Tensor& tensor = tensor_of(slice);
  if (is_integer(tensor.type))
    fields.refuse(key, tensor.name + " holds integers", "convert it to a floating-point type");
}

}  // namespace vp_npu::graph_file

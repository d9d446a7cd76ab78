#include "compiler/graph_file/network_writer.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <set>

#include "compiler/graph_file/operator_writer.hpp"

namespace vp_npu::graph_file {
namespace {

std::string list_text(const std::vector<std::string>& lines, const std::string& indent) {
  return fmt::format("[\n{}  {}\n{}]", indent, fmt::join(lines, ",\n  " + indent), indent);
}

// Those that are more than one operator's result, in the order of the graph.
std::set<std::size_t> declared_activations(const Graph& graph, NetworkRole role) {
  std::set<std::size_t> declared;
  if (role == NetworkRole::kEncoder) declared.insert(graph.logits);
  for (const Operator& op : graph.operators) {
    for (const View& view : views_of(op)) {
      if (!view.is_activation()) continue;
      const Stage stage = graph.activations[view.index].stage;
      if (role == NetworkRole::kGemms || view.first_row != 0 ||
          stage < std::min(op.stage, Stage::kOutput))
        declared.insert(view.index);
    }
  }
  return declared;
}

std::string declaration(const Graph& graph, std::size_t index, NetworkRole role,
                        const TensorReferences& references) {
  const Activation& tensor = graph.activations[index];
  Line line;
  line.text("name", tensor.name);
  if (role == NetworkRole::kEncoder && index == graph.logits)
    return line.raw("input", "true").json();
  if (tensor.rows != 0) line.raw("rows", references.size(tensor.rows));
  line.raw("cols", references.size(tensor.cols));
  if (role != NetworkRole::kGemms) return line.json();
  const auto reads_it = [&](const Operator& op) {
    return std::get<Projection>(op.work).in.index == index;
  };
  const bool is_input = std::any_of(graph.operators.begin(), graph.operators.end(), reads_it);
  line.text("type", std::string(name_of(tensor.format.type)));
  return line.raw(is_input ? "input" : "output", "true").json();
}

}  // namespace

std::vector<std::string> network_members(const Graph& graph, NetworkRole role,
                                         const ModelShape& model, const SizeNames& sizes,
                                         const std::string& indent) {
  TensorReferences references(graph, sizes);
  std::vector<std::string> tensors;
  for (const std::size_t index : declared_activations(graph, role)) {
    const Activation& tensor = graph.activations[index];
    references.name({View::Kind::kActivation, index, 0, tensor.cols}, tensor.name);
    tensors.push_back(declaration(graph, index, role, references));
  }

  std::vector<std::string> lines;
  std::vector<std::string> block;
  for (OperatorWriter writer(graph, role, model, references); !writer.is_done();) {
    const bool is_in_block = writer.section() == Section::kBlock;
    (is_in_block ? block : lines).push_back(writer.next_line());
    if (is_in_block && writer.section() != Section::kBlock) {
      lines.push_back(fmt::format(R"({{"repeat": {}, "operators": {}}})",
                                  references.size(graph.layers), list_text(block, indent + "  ")));
    }
  }
  std::vector<std::string> members{"\"tensors\": " + list_text(tensors, indent),
                                   "\"operators\": " + list_text(lines, indent)};
  if (role == NetworkRole::kEncoder)
    members.insert(members.begin(), "\"rows\": " + references.size(graph.cache.positions));
  return members;
}

}  // namespace vp_npu::graph_file

#include "compiler/graph_file/labels.hpp"

#include "models/arch/config/wording.hpp"

namespace vp_npu::graph_file {
namespace {

constexpr const char* kWithoutTokens = "encoder";

Fields::Names placement_names() {
  Fields::Names names;
  for (const WorkloadKey& key : workload_keys()) {
    if (!starts_with(key.parameter.name, kPlacementKeys)) continue;
    const std::string name = key.parameter.name.substr(std::string(kPlacementKeys).size());
    if (name != "all" && name != kWithoutTokens) names.push_back(name);
  }
  return names;
}

// The logits, the cache and the mask need no label.
Fields::Names dump_names(Section section, bool is_encoder) {
  if (is_encoder) return section == Section::kBefore ? Fields::Names{"log_mel"} : Fields::Names{};
  if (section == Section::kBefore) return {"embed"};
  if (section == Section::kAfter) return {"final_norm"};
  return {"attention_norm", "qkv",       "attention", "o_proj", "ffn_norm",
          "ffn_activation", "down_proj", "hidden"};
}

void read_placement(NodeReader& reader) {
  const Fields& fields = reader.fields;
  const std::vector<Node>& nodes = reader.network.nodes;
  const bool has_tokens = reader.network.has_tokens();
  if (!has_tokens) {
    if (fields.has("placed_as"))
      fields.refuse("placed_as", "operators without tokens stay together", "leave it out");
    reader.node.placed_as = kWithoutTokens;
  } else if (fields.has("placed_as")) {
    reader.node.placed_as = fields.choice("placed_as", placement_names());
  } else {
    reader.node.placed_as = usual_placement(reader.entry.kind, reader.entry.name,
                                            nodes.empty() ? "" : nodes.back().placed_as);
  }
}

// An operator of such a name has it too, until a later one claims it.
void read_dump(NodeReader& reader) {
  const Fields& fields = reader.fields;
  Node& node = reader.node;
  const Fields::Names names = dump_names(node.section, reader.is_encoder);
  const bool can_be_dumped = !names.empty() && reader.graph.main.has_tokens() &&
                             node.out.exists() && node.out.row_step == 1 &&
                             !reader.tensor_of(node.out).routing;
  if (fields.has("dump") && !can_be_dumped)
    fields.refuse("dump", "--dump cannot write this result", "leave it out");
  if (fields.has("dump")) {
    node.dump = fields.choice("dump", names);
  } else if (can_be_dumped && holds(names, node.name)) {
    node.dump = node.name;
  }
  for (Node& earlier : reader.network.nodes) {
    if (earlier.dump == node.dump) earlier.dump.clear();
  }
}

}  // namespace

std::string usual_placement(const std::string& kind, const std::string& name,
                            const std::string& before) {
  static const Fields::Names names = placement_names();
  if (holds(names, name)) return name;
  return holds(names, kind) ? kind : before;
}

bool is_dump_name(const std::string& name, Section section, bool is_encoder) {
  return holds(dump_names(section, is_encoder), name);
}

void read_labels(NodeReader& reader) {
  read_placement(reader);
  read_dump(reader);
}

}  // namespace vp_npu::graph_file

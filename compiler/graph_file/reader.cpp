#include "compiler/graph_file/reader.hpp"

#include <algorithm>
#include <fmt/core.h>

#include "compiler/graph_file/declared_tensors.hpp"
#include "compiler/graph_file/labels.hpp"
#include "compiler/graph_file/operator_table.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu::graph_file {
namespace {

Fields::Names operator_names() {
  Fields::Names names;
  for (const OperatorKind& kind : operator_table()) names.push_back(kind.name);
  return names;
}

bool is_read(const Network& network, std::size_t tensor) {
  const auto is_it = [&](const Slice& slice) { return slice.tensor == tensor; };
  return std::any_of(network.nodes.begin(), network.nodes.end(), [&](const Node& node) {
    return std::any_of(node.inputs.begin(), node.inputs.end(), is_it);
  });
}

class GraphReader {
 public:
  GraphReader(const Settings& settings, Notices& notices)
      : settings_(settings), notices_(notices), sizes_(settings) {}

  Description read() && {
    Network& main = graph_.main;
    const Listing listing = start(main, "graph.");
    if (const Setting* isolated = find("graph.isolated"))
      main.is_isolated = std::get<bool>(*isolated->value);
    if (main.is_isolated) check_isolated(listing);
    if (main.has_tokens()) check_outline(listing);

    const auto is_encoders = [](const Setting& each) {
      return starts_with(each.key, "graph.encoder.");
    };
    const auto encoder = std::find_if(settings_.begin(), settings_.end(), is_encoders);
    if (encoder != settings_.end()) read_encoder({encoder->origin.source, "graph.encoder"});
    read_network(main, listing, "graph.");
    if (!main.has_tokens()) check_ends(main);
    if (main.has_tokens() && main.kv_heads == 0) {
      throw InputError(main.layers_place, "no token sees another",
                       "put attention in the repeated block, or give graph.rows");
    }
    sizes_.report_unused(notices_);
    return std::move(graph_);
  }

 private:
  const Setting* find(const std::string& key) const { return find_setting(settings_, key); }

  const Setting& require(const std::string& key) const {
    if (const Setting* setting = find(key)) return *setting;
    throw InputError({settings_.front().origin.source, key}, "a required key is missing or null",
                     "add it; `vp_npu compile --emit-graph` writes a graph to start from");
  }

  Listing start(Network& network, const std::string& prefix) {
    const Setting& operators = require(prefix + "operators");
    Listing listing = list_operators(Fields::list_of(operators, sizes_), operator_names());
    if (const Setting* rows = find(prefix + "rows"))
      network.rows = checked_size(sizes_.evaluate(*rows), rows->origin);
    network.layers = std::max<std::int64_t>(1, listing.layers);
    network.layers_place =
        listing.layers != 0 ? listing.layers_place : Origin{operators.origin.source, "layers", "1"};
    return listing;
  }

  void check_isolated(const Listing& listing) const {
    if (const Setting* rows = find("graph.rows"))
      throw InputError(rows->origin, "an isolated graph's tensors have their own", "leave it out");
    if (listing.layers != 0)
      throw InputError(listing.layers_place, "an isolated graph has no layers", "write them out");
  }

  // The streams take tokens in, loop over layers, and choose a token.
  static void check_outline(const Listing& listing) {
    const Entry& first = listing.entries.front();
    const Entry& last = listing.entries.back();
    if (first.kind != "embed" || first.section != Section::kBefore) {
      throw InputError(first.fields.place(), "a graph of tokens starts with embed",
                       "put that first, or give graph.rows for a graph without tokens");
    }
    if (last.kind != "sample")
      throw InputError(last.fields.place(), "a graph of tokens ends with sample", "add that");
    if (listing.layers == 0) {
      throw InputError(last.fields.place(), "no repeated block comes before it",
                       R"(put what all tokens go through in {"repeat": 1, "operators": [...]})");
    }
  }

  void read_encoder(const Origin& place) {
    if (!graph_.main.has_tokens())
      throw InputError(place, "there are no tokens to attend to it", "leave it out");
    Network& encoder = graph_.encoder.emplace();
    const Listing listing = start(encoder, "graph.encoder.");
    checked_size(encoder.rows, require("graph.encoder.rows").origin, kMostAudioPositions);
    read_network(encoder, listing, "graph.encoder.");
    const auto is_input = [](const Tensor& tensor) { return tensor.is_input; };
    if (std::count_if(encoder.tensors.begin(), encoder.tensors.end(), is_input) != 1) {
      throw InputError(place, "it takes one input, the audio",
                       R"(give its tensors one {"name": "audio", "input": true})");
    }
    if (graph_.cross_heads == 0)
      throw InputError(place, "it leaves nothing to attend to", "end it with cross_cache");
  }

  void read_network(Network& network, const Listing& listing, const std::string& prefix) {
    TensorScope scope(network);
    NetworkReading reading{graph_, network, listing, scope, &network != &graph_.main};
    if (const Setting* tensors = find(prefix + "tensors"); tensors && tensors->list != "[]") {
      for (const Fields& fields : Fields::list_of(*tensors, sizes_))
        declare_tensor(fields, reading);
    }
    for (const Entry& entry : listing.entries) {
      const OperatorKind& kind = operator_named(entry.kind);
      entry.fields.allow_only(kind.all_keys());
      NodeReader reader(reading);
      kind.read(reader);
      read_labels(reader);
      network.nodes.push_back(reader.node);
    }
    check_tensors(network, scope);
  }

  void check_tensors(const Network& network, const TensorScope& scope) {
    for (std::size_t index = 0; index < network.tensors.size(); ++index) {
      const Tensor& tensor = network.tensors[index];
      if (tensor.is_output && !scope.is_written({index, 0, tensor.cols, 0, tensor.rows})) {
        throw InputError(tensor.place, "nothing writes all of this output",
                         fmt::format(R"(give an operator "out": "{}")", tensor.name));
      }
      if (tensor.is_output || is_read(network, index)) continue;
      if (tensor.is_input) throw InputError(tensor.place, "nothing reads this input", "remove it");
      notices_.push_back(fmt::format("nothing reads the tensor of {}", tensor.place.key));
    }
  }

  void check_ends(const Network& network) const {
    for (const bool input : {true, false}) {
      const auto is_one = [&](const Tensor& each) {
        return input ? each.is_input : each.is_output;
      };
      if (std::any_of(network.tensors.begin(), network.tensors.end(), is_one)) continue;
      const char* role = input ? "input" : "output";
      throw InputError(
          {require("graph.operators").origin.source, "graph.tensors"},
          fmt::format("a graph without tokens needs an {}", role),
          fmt::format(R"(add one like {{"name": "x", "cols": 64, "{}": true}})", role));
    }
  }

  const Settings& settings_;
  Notices& notices_;
  Sizes sizes_;
  Description graph_;
};

}  // namespace

Description read_graph(const Settings& settings, Notices& notices) {
  return GraphReader(settings, notices).read();
}

}  // namespace vp_npu::graph_file

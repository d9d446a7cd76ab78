// The operators that have a matrix of weights.
#include <fmt/core.h>

#include "compiler/graph/mel_tables.hpp"
#include "compiler/graph_file/operator_table.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu::graph_file {
namespace {

constexpr std::size_t kMostParts = 64;

// "cols", or else the width of "out".
std::int64_t result_cols(NodeReader& reader) {
  const Fields& fields = reader.fields;
  return fields.has("out") && !fields.has("cols") ? reader.scope.find(fields, "out").cols
                                                  : fields.size("cols");
}

// `shape` lacks its rows. Returns the columns of the result.
std::int64_t read_weights(NodeReader& reader, MatmulNode& work, NamedWeights shape) {
  const Fields& fields = reader.fields;
  if (fields.has("precision")) {
    work.precision =
        data_type_named(fields.choice("precision", {"int4", "int8", "fp16", "bf16", "fp32"}))
            .value();
  }
  shape.is_transposed = fields.flag("transposed", false);
  std::int64_t total = 0;
  const auto add = [&](const Fields& owner, const std::string& name, std::int64_t cols, bool bias) {
    total += shape.rows = cols;
    work.parts.push_back({reader.weights(owner, name, shape), cols});
    if (const auto biases = reader.bias(owner, bias, cols)) work.biases.push_back({*biases, cols});
  };
  if (!fields.has("parts")) {
    add(fields, reader.entry.name, result_cols(reader), false);
    return total;
  }
  for (const char* key : {"cols", "weights"}) fields.refuse_both(key, "parts");
  for (const Fields& part : fields.list("parts")) {
    part.allow_only({"name", "cols", "weights", "bias"});
    add(part, part.name("name"), part.size("cols"), fields.flag("bias", false));
  }
  checked_size(work.parts.size(), fields.place("parts"), kMostParts);
  if (!work.biases.empty() && work.biases.size() != work.parts.size())
    fields.refuse("parts", "only some have a bias", "use an add operator for those");
  return total;
}

void name_parts(NodeReader& reader) {
  Slice slice = reader.node.out;
  for (const Fields& part : reader.fields.list("parts")) {
    slice.cols = part.size("cols");
    reader.scope.add_alias(part.name("name"), slice, part.place("name"),
                           reader.entry.repetition > 0);
    slice.first_col += slice.cols;
  }
}

void finish(NodeReader& reader, const MatmulNode& work, std::int64_t rows, std::int64_t cols,
            std::optional<std::size_t> routing = {}) {
  reader.node.work = work;
  reader.write(rows, cols, routing);
  if (!work.biases.empty() && reader.tensor_of(reader.node.out).type == DataType::kInt32)
    reader.fields.refuse("bias", "nothing can be added to int32", "leave it out");
}

std::size_t find_routing(NodeReader& reader) {
  const std::vector<Node>& nodes = reader.network.nodes;
  const std::string name = reader.fields.text("routing");
  std::vector<std::string> known;
  for (std::size_t index = nodes.size(); index-- > 0;) {
    if (nodes[index].as<RouteNode>() == nullptr) continue;
    if (known.emplace_back(reader.listing.entries[index].name) == name) return index;
  }
  reader.fields.refuse("routing", "no earlier route operator has this name",
                       known.empty() ? "add one" : suggest_choice(printable(name), known));
}

// A window runs on from one row into the next, so they must lie side by side.
Slice read_frames(NodeReader& reader) {
  if (reader.network.has_tokens())
    reader.refuse("it needs all rows at once, and tokens come in passes", "leave it out");
  const Slice in = reader.read("in");
  reader.require_unrouted("in", in);
  if (!reader.network.is_whole_width(in) || in.row_step != 1)
    reader.fields.refuse("in", "its rows do not follow one another", "convert it to a new tensor");
  return in;
}

}  // namespace

void read_embed(NodeReader& reader) {
  const Fields& fields = reader.fields;
  if (!reader.network.has_tokens())
    reader.refuse("this graph has no tokens", "leave out graph.rows, or use an input tensor");
  reader.require_positions();
  const std::int64_t vocabulary = fields.size("vocabulary");
  std::int64_t& shared = reader.graph.vocabulary;
  if (shared != 0 && shared != vocabulary)
    fields.refuse("vocabulary", fmt::format("the first has {} tokens", shared), "give the same");
  shared = vocabulary;
  const std::int64_t cols = result_cols(reader);
  reader.node.work =
      EmbedNode{{reader.weights(fields, reader.entry.name, {"", {}, vocabulary, cols}), vocabulary},
                static_cast<float>(fields.real_or(1, "scale", kLeastFactor, kLargestFactor))};
  reader.write(0, cols);
}

void read_matmul(NodeReader& reader) {
  const Fields& fields = reader.fields;
  const Slice in = reader.read("in");
  const std::optional<std::size_t> routed = reader.tensor_of(in).routing;
  MatmulNode work;
  NamedWeights shape{"", {}, 0, in.cols};
  if (fields.has("routing")) {
    for (const char* key : {"bias", "transposed"}) fields.refuse_both(key, "routing");
    work.routing = find_routing(reader);
    if (routed && routed != work.routing)
      fields.refuse("in", "another operator has routed its rows", "mix them first");
    if (reader.node.section != Section::kBlock)
      fields.refuse("routing", "experts belong in the repeated block", "move this there");
    shape.experts = reader.network.nodes[*work.routing].as<RouteNode>()->experts.count;
  }
  const std::int64_t cols = read_weights(reader, work, shape);
  if (work.routing && !work.biases.empty())
    fields.refuse("parts", "experts have no biases", "leave them out");
  finish(reader, work, in.rows, cols, work.routing ? work.routing : routed);
  if (fields.has("parts")) name_parts(reader);
}

void read_convolution(NodeReader& reader) {
  const Fields& fields = reader.fields;
  const Slice in = read_frames(reader);
  const std::int64_t taps = fields.size("taps", in.rows);
  if (reader.node.section == Section::kBlock)
    reader.refuse("the repeated block cannot hold a convolution", "move it out of the block");
  MatmulNode work{MatmulKind::kConvolution};
  work.window = checked_size(taps * in.cols, fields.place("taps"));
  work.stride = fields.has("stride") ? fields.size("stride") : 1;
  const std::int64_t cols = read_weights(reader, work, {"", {}, 0, work.window});
  finish(reader, work, (in.rows - taps) / work.stride + 1, cols);
}

void read_fourier(NodeReader& reader) {
  const Slice in = read_frames(reader);
  if (in.rows * in.cols < kFrameSamples)
    reader.fields.refuse("in", fmt::format("a frame has {} samples", kFrameSamples), "give more");
  const std::int64_t most = (in.rows * in.cols - kFrameSamples) / in.cols + 1;
  MatmulNode work{MatmulKind::kFourier};
  work.window = kFrameSamples;
  finish(reader, work, reader.fields.has("rows") ? reader.fields.size("rows", most) : most,
         2 * kSpectrumBins);
}

void read_mel(NodeReader& reader) {
  const Slice in = reader.read("in");
  reader.require_unrouted("in", in);
  if (in.cols != kSpectrumBins) {
    reader.fields.refuse(
        "in", fmt::format("it has {} columns, and a spectrum {}", in.cols, kSpectrumBins),
        "give it the power of a fourier operator's two halves");
  }
  finish(reader, {MatmulKind::kMel}, in.rows,
         checked_size(result_cols(reader), reader.fields.place("cols"), kMostMelBins));
}

void read_cross_cache(NodeReader& reader) {
  const Fields& fields = reader.fields;
  if (!reader.is_encoder || reader.node.section == Section::kBlock || reader.graph.cross_heads != 0)
    reader.refuse("graph.encoder has one of these, outside its block", "move it, or leave it out");
  const Slice in = reader.read("in");
  reader.require_unrouted("in", in);
  if (in.rows != reader.network.rows)
    fields.refuse("in", fmt::format("it has {} rows", in.rows), "give it the encoder's rows");
  if (fields.list("parts").size() != 2)
    fields.refuse("parts", "these are not two", "give one for the keys and one for the values");
  MatmulNode work{MatmulKind::kCrossCache};
  const std::int64_t layers = reader.graph.main.layers;
  const std::int64_t cols = read_weights(reader, work, {"", {}, 0, in.cols, layers});
  checked_size(layers * cols, fields.place("parts"));
  const std::int64_t head_dim = read_head_dim(reader);
  if (work.parts[0].size != work.parts[1].size || work.parts[0].size % head_dim != 0)
    fields.refuse("parts", "they are not the same number of whole heads", "change their cols");
  reader.graph.cross_heads = work.parts[0].size / head_dim;
  reader.node.work = work;
}

}  // namespace vp_npu::graph_file

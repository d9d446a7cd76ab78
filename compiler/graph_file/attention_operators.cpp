#include <cmath>
#include <fmt/core.h>

#include "compiler/graph_file/operator_table.hpp"

namespace vp_npu::graph_file {
namespace {

RopeScaling read_scaling(NodeReader& reader, const Fields& fields, std::int64_t cols) {
  using Type = RopeScaling::Type;
  const std::string type =
      fields.has("scaling") ? fields.choice("scaling", {"linear", "llama3", "per_frequency"}) : "";
  Fields::Names keys{"theta", "dim", "local_theta", "scaling", "attention_factor"};
  RopeScaling scaling;
  const auto factor = [&](const char* key) {
    return fields.real(keys.emplace_back(key), kLeastFactor, kLargestFactor);
  };
  if (type == "linear") scaling = {Type::kLinear, factor("factor")};
  if (type == "llama3") {
    scaling = {Type::kLlama3, factor("factor"), factor("low_freq_factor"),
               factor("high_freq_factor"),
               fields.size(keys.emplace_back("original_max_positions"))};
    if (scaling.high_freq_factor < scaling.low_freq_factor)
      fields.refuse("high_freq_factor", "it is below low_freq_factor", "swap the two");
  }
  if (type == "per_frequency") {
    scaling.type = Type::kPerFrequency;
    reader.graph.weights.push_back({"rope_divisors", fields.place("scaling"), 1, cols / 2});
  }
  fields.allow_only(keys);
  scaling.attention_factor = fields.real_or(1, "attention_factor", kLeastFactor, kLargestFactor);
  return scaling;
}

std::optional<Rotary> read_rotary(NodeReader& reader, std::int64_t head_dim) {
  const Fields& owner = reader.fields;
  if (!owner.has("rotary") || (owner.holds_flag("rotary") && !owner.flag("rotary", false)))
    return std::nullopt;
  Rotary rotary{head_dim};
  if (!owner.holds_flag("rotary")) {
    const Fields fields = owner.object("rotary");
    if (fields.has("dim")) rotary.cols = fields.size("dim", head_dim);
    rotary.theta = fields.real_or(rotary.theta, "theta", 1, kLargestTheta);
    rotary.local_theta = fields.real_or(0, "local_theta", 1, kLargestTheta);
    rotary.scaling = read_scaling(reader, fields, rotary.cols);
  }
  if (rotary.cols % 2 != 0) {
    owner.refuse("rotary", fmt::format("it turns pairs of values, and there are {}", rotary.cols),
                 R"(make head_dim even, or give an even "dim")");
  }
  return rotary;
}

std::int64_t heads_in(NodeReader& reader, const char* key, const Slice& slice) {
  const std::int64_t head_dim = reader.graph.head_dim;
  if (slice.cols % head_dim == 0) return slice.cols / head_dim;
  reader.fields.refuse(key, fmt::format("its {} columns are not heads of {}", slice.cols, head_dim),
                       "change them, or head_dim");
}

Slice read_queries(NodeReader& reader) {
  const Network& network = reader.network;
  if (network.has_tokens() && reader.node.section != Section::kBlock) {
    reader.refuse("only the layers of one repeated block have a cache",
                  "move it into the first block that has attention");
  }
  if (network.is_isolated)
    reader.refuse("an isolated graph has no cache", "give graph.rows instead of graph.isolated");
  const Slice queries = reader.read("queries");
  reader.require_unrouted("queries", queries);
  reader.require_floats("queries", queries);
  if (queries.rows != network.rows) {
    reader.fields.refuse(
        "queries", fmt::format("it has {} rows, and the graph {}", queries.rows, network.rows),
        "attend with all rows, and slice the result");
  }
  read_head_dim(reader);
  return queries;
}

void finish(NodeReader& reader, AttentionNode work, const Slice& queries, std::int64_t kv_heads) {
  const Fields& fields = reader.fields;
  const std::int64_t heads = heads_in(reader, "queries", queries);
  if (heads % kv_heads != 0) {
    fields.refuse("queries", fmt::format("its {} heads cannot share {} of keys", heads, kv_heads),
                  "give each head of the keys the same number of query heads");
  }
  work.scale = static_cast<float>(
      fields.real_or(1 / std::sqrt(reader.graph.head_dim), "scale", kLeastFactor, kLargestFactor));
  work.softcap = static_cast<float>(fields.real_or(0, "softcap", 0, kLargestFactor));
  reader.node.work = work;
  reader.write_like(queries);
  // Results replace the queries in their buffer.
  const DataType type = reader.tensor_of(queries).type;
  Tensor& out = reader.tensor_of(reader.node.out);
  if (fields.has("out") && out.type != type)
    fields.refuse("out", "its type is not that of the queries", "give both the same");
  out.type = type;
}

}  // namespace

std::int64_t read_head_dim(NodeReader& reader) {
  const std::int64_t head_dim = reader.fields.size("head_dim");
  std::int64_t& shared = reader.graph.head_dim;
  if (shared != 0 && shared != head_dim) {
    reader.fields.refuse("head_dim", fmt::format("the graph's other heads have {} columns", shared),
                         "give all attention the same head_dim");
  }
  return shared = head_dim;
}

void read_attention(NodeReader& reader) {
  const Fields& fields = reader.fields;
  Network& network = reader.network;
  const Slice queries = read_queries(reader);
  const Slice keys = reader.read_beside("keys", queries, 0);
  reader.read_beside("values", keys, keys.cols);
  if (network.has_tokens() && network.kv_heads != 0)
    reader.refuse("a layer has one cache, and so one attention", "make this a layer of its own");
  const std::int64_t kv_heads = heads_in(reader, "keys", keys);
  if (network.kv_heads != 0 && network.kv_heads != kv_heads) {
    fields.refuse("keys",
                  fmt::format("it has {} heads, and earlier keys {}", kv_heads, network.kv_heads),
                  "give all the same number");
  }
  network.kv_heads = kv_heads;

  AttentionNode work;
  work.is_causal = fields.flag("causal", network.has_tokens());
  if (network.has_tokens() && !work.is_causal) {
    fields.refuse("causal", "later tokens do not exist yet",
                  "leave it out, or use a graph with rows instead of tokens");
  }
  work.rotary = read_rotary(reader, reader.graph.head_dim);
  finish(reader, work, queries, kv_heads);
}

void read_cross_attention(NodeReader& reader) {
  if (reader.is_encoder || reader.graph.cross_heads == 0)
    reader.refuse("there is no encoder to attend to", "add graph.encoder, or use attention");
  finish(reader, {}, read_queries(reader), reader.graph.cross_heads);
}

}  // namespace vp_npu::graph_file

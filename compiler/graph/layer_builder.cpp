#include "compiler/graph/layer_builder.hpp"

#include <algorithm>
#include <array>

#include "compiler/graph/formula_weights.hpp"
#include "compiler/graph/rotary_table.hpp"

namespace vp_npu {
namespace {

using Kind = View::Kind;

// By Nonlinearity.
constexpr std::array kNonlinearities{Opcode::kSilu, Opcode::kGeluTanh, Opcode::kGeluTanh,
                                     Opcode::kGelu};

}  // namespace

LayerBuilder::LayerBuilder(const Workload& workload)
    : GraphBuilder(workload.precisions),
      model_(workload.model),
      precisions_(workload.precisions),
      lora_(workload.lora) {
  graph.overlaps_dma = workload.overlaps_dma;
  if (workload.speech) {
    graph.cross_cache = {model_.kv_heads, workload.speech->positions, model_.head_dim,
                         cache_format(workload), workload.batch};
  }
}

void LayerBuilder::add_positions(const View& hidden, std::int64_t positions) {
  const std::string name = "position_embedding";
  const DataType type = precisions_.activations;
  add_elementwise("position_add", Opcode::kAdd, hidden, hidden,
                  by_position({name, positions, hidden.cols, {type, type}, {{name, positions}}}));
}

void LayerBuilder::add_self_attention(const View& hidden, bool is_causal) {
  placed_as = "qkv_proj";
  const std::int64_t q_cols = model_.heads * model_.head_dim;
  const std::int64_t kv_cols = model_.kv_heads * model_.head_dim;
  const View qkv = project("qkv_proj", norm_for_projection("attention_norm", hidden),
                           {{"q", q_cols}, {"k", kv_cols}, {"v", kv_cols}}, model_.biases.qkv);
  expose("qkv", qkv);
  const View queries = qkv.columns(0, q_cols);
  const View keys = cache.destination(Kind::kKeys);
  const View values = cache.destination(Kind::kValues);
  place_in_sequence(queries, qkv.columns(q_cols, kv_cols), keys);
  add("v_cache_write", Rowwise{Opcode::kConvert,
                               values,
                               qkv.columns(q_cols + kv_cols, kv_cols),
                               {},
                               {},
                               model_.head_dim});

  placed_as = "attention";
  const Attention attention = attention_over("attention", queries, keys, values, is_causal);
  cache.add_attention("attention", attention);
  const View mixed = quantised_for_projection("attention", attention.out);
  expose("attention", mixed);
  placed_as = "o_proj";
  const View out = project("o_proj", mixed, {{"o", model_.hidden_dim}}, model_.biases.output);
  expose("o_proj", out);
  add_block("attention", hidden, out);
}

void LayerBuilder::add_cross_attention(const View& hidden) {
  const std::string name = "cross_attention";
  placed_as = "cross_q_proj";
  const View normed = projection_input(name + "_norm", hidden.cols);
  norm(name + "_norm", normed, hidden, model_.norm, hidden.cols);
  const View queries = project("cross_q_proj", normed,
                               {{"cross_q", model_.heads * model_.head_dim}}, model_.biases.qkv);
  const auto cached = [&](Kind kind) {
    return View{kind, View::kCrossCache, 0, model_.kv_heads * model_.head_dim,
                graph.cross_cache.format};
  };
  const Attention attention =
      attention_over(name, queries, cached(Kind::kKeys), cached(Kind::kValues), false);
  placed_as = name;
  add(name, attention);
  const View mixed = quantised_for_projection(name, attention.out);
  placed_as = "cross_o_proj";
  add_block(name, hidden,
            project("cross_o_proj", mixed, {{"cross_o", model_.hidden_dim}}, model_.biases.output));
}

void LayerBuilder::add_feed_forward(const View& hidden) {
  placed_as = model_.is_gated() ? "gate_up_proj" : "up_proj";
  const View input = norm_for_projection("ffn_norm", hidden);
  View out;
  if (model_.experts.count != 0) {
    out = mix_experts(input);
  } else {
    const View active = activate(project(placed_as, input, widening_parts(""), model_.biases.ffn));
    expose("ffn_activation", active);
    placed_as = "down_proj";
    out = project("down_proj", active, {{"down", model_.hidden_dim}}, model_.biases.ffn);
  }
  expose("down_proj", out);
  add_block("ffn", hidden, out);
}

LayerBuilder::Parts LayerBuilder::widening_parts(const std::string& prefix) const {
  Parts parts{{prefix + "up", model_.ffn_dim}};
  if (model_.is_gated()) parts.insert(parts.begin(), {prefix + "gate", model_.ffn_dim});
  return parts;
}

View LayerBuilder::activate(const View& wide) {
  const std::int64_t width = model_.ffn_dim;
  const View first = wide.columns(0, width);
  const View active =
      is_integer(precisions_.projection_inputs) ? projection_input("ffn_activation", width) : first;
  add_elementwise("ffn_activation", kNonlinearities[static_cast<std::size_t>(model_.nonlinearity)],
                  active, first, model_.is_gated() ? wide.columns(width, width) : View{});
  return active;
}

View LayerBuilder::norm_for_projection(const std::string& name, const View& input) {
  const View out = projection_input(name, input.cols);
  norm(name, out, input, model_.norm, input.cols);
  expose(name, out);
  return out;
}

View LayerBuilder::project(const std::string& name, const View& input, const Parts& parts,
                           bool has_bias) {
  const std::vector<View> updates = adapt(name, input, parts);
  const std::size_t weights = matrix(name, input.cols, precisions_.weights, parts);
  const View out = activation(name, graph.constants[weights].rows);
  add(name, projection(out, input, weights));
  if (has_bias) add_biases(name, out, biases_of(parts));
  add_updates(out, parts, updates);
  return out;
}

LayerBuilder::Parts LayerBuilder::biases_of(Parts parts) {
  for (ConstantPart& part : parts) part.name += "_bias";
  return parts;
}

void LayerBuilder::add_biases(const std::string& name, const View& out, const Parts& biases) {
  View row = vector(name + "_bias", biases);
  row.cols = out.cols;  // the cross cache's have yet to be stacked
  add_elementwise(name + "_bias", Opcode::kAdd, out, out, row);
}

void LayerBuilder::add_updates(const View& out, const Parts& parts,
                               const std::vector<View>& updates) {
  std::int64_t first = 0;
  for (std::size_t part = 0; part < updates.size(); first += parts[part++].size) {
    if (!updates[part].exists()) continue;
    const View own = out.columns(first, parts[part].size);
    add_elementwise(graph.activations[updates[part].index].name + "_add", Opcode::kAdd, own, own,
                    updates[part]);
  }
}

// The cache's heads follow one another over keys, values and layers, so one projection fills it.
void LayerBuilder::fill_cross_cache(const std::string& name, const View& encoded,
                                    std::size_t weights, const Parts& biases) {
  stack_layers(graph.constants[weights], model_.layers);
  const View out = activation(name, graph.constants[weights].rows);
  add(name, projection(out, encoded, weights));
  if (!biases.empty()) {
    add_biases(name, out, biases);
    stack_layers(graph.constants.back(), model_.layers);
  }
  const View cached{Kind::kKeys, View::kCrossCache, 0, out.cols, graph.cross_cache.format};
  add("cross_cache_write", Rowwise{Opcode::kConvert, cached, out, {}, {}, model_.head_dim});
}

View LayerBuilder::projection_input(const std::string& name, std::int64_t cols) {
  return activation(name, cols, input_format(cols));
}

void LayerBuilder::add_elementwise(const std::string& name, Opcode opcode, const View& out,
                                   const View& a, const View& b) {
  add(name, Rowwise{opcode, out, a, b, {}, std::max<std::int64_t>(1, out.format.block_cols)});
}

Attention LayerBuilder::attention_over(const std::string& name, const View& queries,
                                       const View& keys, const View& values, bool is_causal) {
  return {activation(name, queries.cols),
          queries,
          keys,
          values,
          model_.heads / model_.kv_heads,
          static_cast<float>(model_.attention_scale),
          static_cast<float>(model_.attention_softcap),
          is_causal};
}

View LayerBuilder::quantised_for_projection(const std::string& name, const View& mixed) {
  if (!is_integer(precisions_.projection_inputs)) return mixed;
  const View quantised = projection_input(name + "_quantised", mixed.cols);
  add_elementwise(name + "_quantise", Opcode::kConvert, quantised, mixed);
  return quantised;
}

// Normalises and turns the queries in place, and the keys on their way into the cache.
void LayerBuilder::place_in_sequence(const View& queries, const View& keys,
                                     const View& cached_keys) {
  if (model_.qk_norm) {
    norm("q_norm", queries, queries, Norm::kRms, model_.head_dim);
    norm("k_norm", keys, keys, Norm::kRms, model_.head_dim);
  }
  Rowwise write_keys{Opcode::kConvert, cached_keys, keys, {}, {}, model_.head_dim};
  if (model_.rotary) {
    write_keys.opcode = Opcode::kRotary;
    write_keys.b = by_position(rotary_table(model_, graph.cache.positions));
    add("q_rotary", Rowwise{Opcode::kRotary, queries, queries, write_keys.b, {}, model_.head_dim});
  }
  add("k_cache_write", write_keys);
}

void LayerBuilder::add_block(const std::string& name, const View& hidden, const View& result) {
  if (model_.post_norms) norm("post_" + name + "_norm", result, result, model_.norm, result.cols);
  add_elementwise(name + "_add", Opcode::kAdd, hidden, hidden, result);
}

void LayerBuilder::norm(const std::string& name, const View& out, const View& input, Norm kind,
                        std::int64_t width) {
  Rowwise op{Opcode::kRmsNorm,
             out,
             input,
             vector(name, {{name, width}}),
             {},
             width,
             static_cast<float>(model_.norm_eps)};
  if (kind == Norm::kLayer) {
    op.opcode = Opcode::kLayerNorm;
    op.c = vector(name + "_bias", {{name + "_bias", width}});
  }
  add(name, op);
}

}  // namespace vp_npu

#include "compiler/graph/transformer.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "compiler/graph/cache_operators.hpp"
#include "compiler/graph/graph_builder.hpp"
#include "compiler/graph/rotary_table.hpp"

namespace vp_npu {
namespace {

using Kind = View::Kind;
using Parts = std::vector<ConstantPart>;

// By Nonlinearity.
constexpr std::array kNonlinearities{Opcode::kSilu, Opcode::kGeluTanh, Opcode::kGeluTanh,
                                     Opcode::kGelu};

View last_token(View view) {
  view.kind = Kind::kLastToken;
  return view;
}

// Tiles then hold whole blocks of the result.
std::int64_t unit_for(const View& out) {
  return std::max<std::int64_t>(1, out.format.block_cols);
}

class TransformerBuilder : GraphBuilder {
 public:
  explicit TransformerBuilder(const Workload& workload)
      : GraphBuilder(workload.precisions),
        workload_(workload),
        model_(workload.model),
        precisions_(workload.precisions) {
    graph.layers = model_.layers;
    graph.windows = model_.windows;
    graph.cache = {model_.kv_heads,        workload.context_len, model_.head_dim,
                   cache_format(workload), workload.batch,       workload.kv_block_positions,
                   workload.keeps_cache};
    if (workload.smart_mask) graph.cache.chunk_tokens = workload.chunk_tokens;
    graph.layer_runs = workload.layer_runs;
    graph.logits_quantisation = precisions_.logits;
  }

  Graph build() && {
    const std::size_t table = vocabulary_matrix("embedding");
    const View hidden = embed(table);
    cache_.add_masks();

    stage = Stage::kLayer;
    add_block("attention", hidden, attention(norm_for_projection("attention_norm", hidden)));
    add_block("ffn", hidden, feed_forward(norm_for_projection("ffn_norm", hidden)));
    expose("hidden", hidden);

    const bool all = workload_.all_logits;
    stage = all ? Stage::kOutput : Stage::kHead;
    const View logits = head(all ? hidden : last_token(hidden), table);
    stage = Stage::kHead;
    add("sample", Sampling{dequantised(all ? last_token(logits) : logits), workload_.sampling});
    graph.logits = logits.index;

    stage = Stage::kSetup;
    cache_.add_setup();
    return std::move(graph);
  }

 private:
  View embed(std::size_t table) {
    const View hidden = activation("hidden", model_.hidden_dim);
    add("embed", Embedding{hidden, table, static_cast<float>(model_.embedding_scale)});
    if (model_.learned_positions) {
      const std::string name = "position_embedding";
      std::int64_t rows = graph.cache.positions;
      if (model_.max_positions != 0) rows = std::min(rows, model_.max_positions);
      const DataType type = precisions_.activations;
      add_to(hidden, "position_add",
             by_position({name, rows, hidden.cols, {type, type}, {{name, rows}}}));
    }
    expose("embed", hidden);
    return hidden;
  }

  View attention(const View& input) {
    const std::int64_t q_cols = model_.heads * model_.head_dim;
    const std::int64_t kv_cols = model_.kv_heads * model_.head_dim;
    const View qkv = project("qkv_proj", input, {{"q", q_cols}, {"k", kv_cols}, {"v", kv_cols}},
                             model_.biases.qkv);
    expose("qkv", qkv);
    const View queries = qkv.columns(0, q_cols);
    const View keys = cache_.destination(Kind::kKeys);
    const View values = cache_.destination(Kind::kValues);
    place_in_sequence(queries, qkv.columns(q_cols, kv_cols), keys);
    add("v_cache_write", Rowwise{Opcode::kConvert,
                                 values,
                                 qkv.columns(q_cols + kv_cols, kv_cols),
                                 {},
                                 {},
                                 model_.head_dim});

    View mixed = activation("attention", q_cols);
    cache_.add_attention({mixed, queries, keys, values, model_.heads / model_.kv_heads,
                          static_cast<float>(model_.attention_scale),
                          static_cast<float>(model_.attention_softcap)});
    if (is_integer(precisions_.projection_inputs)) {
      const View quantised = projection_input("attention_quantised", q_cols);
      add("attention_quantise",
          Rowwise{Opcode::kConvert, quantised, mixed, {}, {}, unit_for(quantised)});
      mixed = quantised;
    }
    expose("attention", mixed);
    const View out = project("o_proj", mixed, {{"o", model_.hidden_dim}}, model_.biases.output);
    expose("o_proj", out);
    return out;
  }

  // Normalises and turns the queries in place, and the keys on their way into the cache.
  void place_in_sequence(const View& queries, const View& keys, const View& cache) {
    if (model_.qk_norm) {
      norm("q_norm", queries, queries, Norm::kRms, model_.head_dim);
      norm("k_norm", keys, keys, Norm::kRms, model_.head_dim);
    }
    Rowwise write_keys{Opcode::kConvert, cache, keys, {}, {}, model_.head_dim};
    if (model_.rotary) {
      write_keys.opcode = Opcode::kRotary;
      write_keys.b = by_position(rotary_table(model_, graph.cache.positions));
      add("q_rotary",
          Rowwise{Opcode::kRotary, queries, queries, write_keys.b, {}, model_.head_dim});
    }
    add("k_cache_write", write_keys);
  }

  View feed_forward(const View& input) {
    const std::int64_t width = model_.ffn_dim;
    const bool gated = model_.nonlinearity <= Nonlinearity::kGeglu;
    const View wide =
        gated ? project("gate_up_proj", input, {{"gate", width}, {"up", width}}, model_.biases.ffn)
              : project("up_proj", input, {{"up", width}}, model_.biases.ffn);
    const View first = wide.columns(0, width);
    const View active = is_integer(precisions_.projection_inputs)
                            ? projection_input("ffn_activation", width)
                            : first;
    add("ffn_activation", Rowwise{kNonlinearities[static_cast<std::size_t>(model_.nonlinearity)],
                                  active,
                                  first,
                                  gated ? wide.columns(width, width) : View{},
                                  {},
                                  unit_for(active)});
    expose("ffn_activation", active);
    const View out = project("down_proj", active, {{"down", model_.hidden_dim}}, model_.biases.ffn);
    expose("down_proj", out);
    return out;
  }

  void add_block(const std::string& name, const View& hidden, const View& result) {
    if (model_.post_norms) norm("post_" + name + "_norm", result, result, model_.norm, result.cols);
    add_to(hidden, name + "_add", result);
  }

  View head(const View& hidden, std::size_t table) {
    const View normed = norm_for_projection("final_norm", hidden);
    const View logits = activation(precisions_.logits ? "exact_logits" : "logits",
                                   model_.vocab_size, {DataType::kFp32});
    add("lm_head",
        projection(logits, normed, model_.tied_embeddings ? table : vocabulary_matrix("lm_head")));
    if (model_.logit_softcap != 0) {
      Rowwise cap{Opcode::kSoftCap, logits, logits};
      cap.beta = static_cast<float>(model_.logit_softcap);
      add("logit_softcap", cap);
    }
    if (precisions_.logits) return quantised(logits);
    expose("logits", logits);
    return logits;
  }

  View quantised(const View& logits) {
    Rowwise op{Opcode::kConvert, activation("logits", logits.cols, {DataType::kUint16}), logits};
    op.alpha = static_cast<float>(1 / precisions_.logits->scale);
    op.beta = static_cast<float>(-precisions_.logits->offset);
    add("logits_quantise", op);
    return op.out;
  }

  // The token is chosen from the logits as they leave, as a host would choose it.
  View dequantised(const View& logits) {
    if (!precisions_.logits) return logits;
    Rowwise op{Opcode::kConvert,
               pinned_activation("dequantised_logits", logits.cols, {DataType::kFp32}), logits};
    op.alpha = static_cast<float>(precisions_.logits->scale);
    op.beta = static_cast<float>(precisions_.logits->offset * precisions_.logits->scale);
    add("logits_dequantise", op);
    expose("logits", op.out);
    return op.out;
  }

  View norm_for_projection(const std::string& name, const View& input) {
    const View out = projection_input(name, input.cols);
    norm(name, out, input, model_.norm, input.cols);
    expose(name, out);
    return out;
  }

  void norm(const std::string& name, const View& out, const View& input, Norm kind,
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

  View project(const std::string& name, const View& input, Parts parts, bool has_bias) {
    const std::size_t weights = matrix(name, input.cols, precisions_.weights, parts);
    const View out = activation(name, graph.constants[weights].rows);
    add(name, projection(out, input, weights));
    if (has_bias) {
      for (ConstantPart& part : parts) part.name += "_bias";
      add_to(out, name + "_bias", vector(name + "_bias", parts));
    }
    return out;
  }

  void add_to(const View& sum, const std::string& name, const View& term) {
    add(name, Rowwise{Opcode::kAdd, sum, sum, term});
  }

  View projection_input(const std::string& name, std::int64_t cols) {
    return activation(name, cols, input_format(cols));
  }

  std::size_t vocabulary_matrix(const std::string& name) {
    return matrix(name, model_.hidden_dim, precisions_.lm_head, {{name, model_.vocab_size}});
  }

  const Workload& workload_;
  const ModelShape& model_;
  const Precisions& precisions_;
  CacheOperators cache_{*this};
};

}  // namespace

Graph build_transformer(const Workload& workload) {
  return TransformerBuilder(workload).build();
}

}  // namespace vp_npu

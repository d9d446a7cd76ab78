#include "compiler/graph/transformer.hpp"

#include <algorithm>
#include <utility>

#include "compiler/graph/layer_builder.hpp"
#include "compiler/memory/beam_table.hpp"
#include "compiler/workload/special_tokens.hpp"

namespace vp_npu {
namespace {

constexpr std::int64_t kTokenRules = static_cast<std::int64_t>(TokenRule::kLaterToken) + 1;

View last_token(View view) {
  view.kind = View::Kind::kLastToken;
  return view;
}

class TransformerBuilder : LayerBuilder {
 public:
  explicit TransformerBuilder(const Workload& workload)
      : LayerBuilder(workload),
        workload_(workload),
        model_(workload.model),
        precisions_(workload.precisions),
        subset_(logit_tokens(workload)) {
    graph.layers = model_.layers;
    graph.windows = model_.windows;
    graph.cache = {model_.kv_heads,        workload.context_len, model_.head_dim,
                   cache_format(workload), workload.sequences(), workload.kv_block_positions,
                   workload.keeps_cache};
    if (workload.smart_mask) graph.cache.chunk_tokens = workload.chunk_tokens;
    graph.beams = workload.beam_size;
    graph.layer_runs = workload.layer_runs;
    graph.logits_quantisation = precisions_.logits;
  }

  Graph build() && {
    const std::size_t table = vocabulary_matrix("embedding");
    placed_as = "embed";
    const View hidden = embed(table);
    placed_as = "attention";
    cache.add_reorder();
    cache.add_masks();

    stage = Stage::kLayer;
    add_self_attention(hidden, /*is_causal=*/true);
    if (workload_.speech) add_cross_attention(hidden);
    add_feed_forward(hidden);
    expose("hidden", hidden);

    const bool all = workload_.all_logits;
    stage = all ? Stage::kOutput : Stage::kHead;
    placed_as = "lm_head";
    const View logits = head(all ? hidden : last_token(hidden), table);
    stage = Stage::kHead;
    placed_as = "sample";
    sample(dequantised(all ? last_token(logits) : logits));
    graph.logits = logits.index;

    stage = Stage::kSetup;
    placed_as = "attention";
    cache.add_setup();
    return std::move(graph);
  }

 private:
  View embed(std::size_t table) {
    const View hidden = activation("hidden", model_.hidden_dim);
    add("embed", Embedding{hidden, table, static_cast<float>(model_.embedding_scale)});
    if (model_.learned_positions) {
      const std::int64_t cached = graph.cache.positions;
      add_positions(hidden,
                    model_.max_positions == 0 ? cached : std::min(cached, model_.max_positions));
    }
    expose("embed", hidden);
    return hidden;
  }

  View head(const View& hidden, std::size_t table) {
    const View normed = norm_for_projection("final_norm", hidden);
    const std::size_t weights = !subset_.empty()         ? subset_matrix()
                                : model_.tied_embeddings ? table
                                                         : vocabulary_matrix("lm_head");
    const View logits = activation(precisions_.logits ? "exact_logits" : "logits",
                                   graph.constants[weights].rows, {DataType::kFp32});
    add("lm_head", projection(logits, normed, weights));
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

  void sample(const View& logits) {
    Sampling op{logits, workload_.sampling};
    if (graph.beams > 1) op.rule.candidates = BeamTable(workload_).candidates();
    op.rule.candidates = std::min(op.rule.candidates, logits.cols);
    if (workload_.speech) op.allowed = allowed_tokens(logits.cols);
    if (!subset_.empty()) op.token_ids = subset_ids();
    add("sample", op);
  }

  View allowed_tokens(std::int64_t cols) {
    Constant table{"allowed_tokens", kTokenRules, cols, {DataType::kFp16, DataType::kFp16}};
    table.formula = [tokens = workload_.speech->tokens, subset = subset_, cols](
                        const WeightSource& /*source*/, std::int64_t rule, float* values) {
      for (std::int64_t col = 0; col < cols; ++col) {
        const std::uint32_t token = subset.empty() ? col : subset[col];
        values[col] = allows(tokens, static_cast<TokenRule>(rule), token) ? 1 : 0;
      }
    };
    return by_position(table);
  }

  View subset_ids() {
    Constant ids{"subset_tokens",
                 1,
                 static_cast<std::int64_t>(subset_.size()),
                 {DataType::kInt32, DataType::kInt32}};
    ids.formula = [subset = subset_](const WeightSource& /*source*/, std::int64_t /*row*/,
                                     float* values) {
      std::copy(subset.begin(), subset.end(), values);
    };
    return broadcast(ids);
  }

  // A copy of those rows alone, so that they stream in long runs.
  std::size_t subset_matrix() {
    const std::size_t weights = matrix("lm_head", model_.hidden_dim, precisions_.lm_head,
                                       {{"lm_head", static_cast<std::int64_t>(subset_.size())}});
    graph.constants[weights].formula =
        [name = std::string(model_.tied_embeddings ? "embedding" : "lm_head"), subset = subset_,
         cols = model_.hidden_dim](const WeightSource& source, std::int64_t row, float* values) {
          source({name, 0, subset[row], cols}, values);
        };
    return weights;
  }

  std::size_t vocabulary_matrix(const std::string& name) {
    return matrix(name, model_.hidden_dim, precisions_.lm_head, {{name, model_.vocab_size}});
  }

  const Workload& workload_;
  const ModelShape& model_;
  const Precisions& precisions_;
  std::vector<std::uint32_t> subset_;
};

}  // namespace

Graph build_transformer(const Workload& workload) {
  return TransformerBuilder(workload).build();
}

}  // namespace vp_npu

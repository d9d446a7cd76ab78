#include "compiler/graph/decoder_operators.hpp"

#include <algorithm>

#include "compiler/memory/beam_table.hpp"
#include "compiler/workload/special_tokens.hpp"

namespace vp_npu {
namespace {

constexpr std::int64_t kTokenRules = static_cast<std::int64_t>(TokenRule::kLaterToken) + 1;

}  // namespace

DecoderOperators::DecoderOperators(GraphBuilder& builder, const Workload& workload)
    : builder_(builder),
      graph_(builder.graph),
      workload_(workload),
      subset_(logit_tokens(workload)) {}

void DecoderOperators::shape_graph() {
  const ModelShape& model = workload_.model;
  graph_.layers = model.layers;
  graph_.windows = model.windows;
  graph_.cache = {model.kv_heads,          workload_.context_len, model.head_dim,
                  cache_format(workload_), workload_.sequences(), workload_.kv_block_positions,
                  workload_.keeps_cache};
  if (workload_.smart_mask) graph_.cache.chunk_tokens = workload_.chunk_tokens;
  graph_.beams = workload_.beam_size;
  graph_.layer_runs = workload_.layer_runs;
  graph_.logits_quantisation = workload_.precisions.logits;
}

void DecoderOperators::start_head() {
  builder_.stage = workload_.all_logits ? Stage::kOutput : Stage::kHead;
}

View DecoderOperators::seen(View view) const {
  if (builder_.stage == Stage::kHead && graph_.activations[view.index].stage != Stage::kHead)
    view.kind = View::Kind::kLastToken;
  return view;
}

std::size_t DecoderOperators::subset_matrix(const std::string& name, std::int64_t cols,
                                            const WeightFormat& format) {
  const std::size_t weights = builder_.matrix(
      "lm_head", cols, format, {{"lm_head", static_cast<std::int64_t>(subset_.size())}});
  graph_.constants[weights].formula =
      [name, subset = subset_, cols](const WeightSource& source, std::int64_t row, float* values) {
        source({name, 0, subset[row], cols}, values);
      };
  return weights;
}

View DecoderOperators::new_logits(std::int64_t cols) {
  return builder_.activation(graph_.logits_quantisation ? "exact_logits" : "logits",
                             has_subset() ? static_cast<std::int64_t>(subset_.size()) : cols,
                             {DataType::kFp32});
}

void DecoderOperators::add_sampling(View logits, const std::string& name,
                                    const std::string& placed_as) {
  if (graph_.logits_quantisation) {
    logits = quantised(logits);
  } else {
    builder_.expose("logits", logits);
  }
  graph_.logits = logits.index;

  builder_.stage = Stage::kHead;
  builder_.placed_as = placed_as;
  Sampling op{dequantised(seen(logits)), workload_.sampling};
  if (graph_.beams > 1) op.rule.candidates = BeamTable(workload_).candidates();
  op.rule.candidates = std::min(op.rule.candidates, logits.cols);
  if (workload_.speech) op.allowed = allowed_tokens(logits.cols);
  if (has_subset()) op.token_ids = subset_ids();
  builder_.add(name, op);
}

View DecoderOperators::quantised(const View& logits) {
  Rowwise op{Opcode::kConvert, builder_.activation("logits", logits.cols, {DataType::kUint16}),
             logits};
  op.alpha = static_cast<float>(1 / graph_.logits_quantisation->scale);
  op.beta = static_cast<float>(-graph_.logits_quantisation->offset);
  builder_.add("logits_quantise", op);
  return op.out;
}

// The token is chosen from the logits as they leave, as a host would choose it.
View DecoderOperators::dequantised(const View& logits) {
  if (!graph_.logits_quantisation) return logits;
  const auto [scale, offset] = *graph_.logits_quantisation;
  Rowwise op{Opcode::kConvert,
             builder_.pinned_activation("dequantised_logits", logits.cols, {DataType::kFp32}),
             logits};
  op.alpha = static_cast<float>(scale);
  op.beta = static_cast<float>(offset * scale);
  builder_.add("logits_dequantise", op);
  builder_.expose("logits", op.out);
  return op.out;
}

View DecoderOperators::allowed_tokens(std::int64_t cols) {
  Constant table{"allowed_tokens", kTokenRules, cols, {DataType::kFp16, DataType::kFp16}};
  table.formula = [tokens = workload_.speech->tokens, subset = subset_, cols](
                      const WeightSource& /*source*/, std::int64_t rule, float* values) {
    for (std::int64_t col = 0; col < cols; ++col) {
      const std::uint32_t token = subset.empty() ? col : subset[col];
      values[col] = allows(tokens, static_cast<TokenRule>(rule), token) ? 1 : 0;
    }
  };
  return builder_.by_position(table);
}

View DecoderOperators::subset_ids() {
  Constant ids{"subset_tokens",
               1,
               static_cast<std::int64_t>(subset_.size()),
               {DataType::kInt32, DataType::kInt32}};
  ids.formula = [subset = subset_](const WeightSource& /*source*/, std::int64_t /*row*/,
                                   float* values) {
    std::copy(subset.begin(), subset.end(), values);
  };
  return builder_.broadcast(ids);
}

}  // namespace vp_npu

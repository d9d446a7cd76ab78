#include "compiler/graph/transformer.hpp"

#include <utility>

#include "compiler/graph/decoder_operators.hpp"
#include "compiler/graph/layer_builder.hpp"

namespace vp_npu {
namespace {

class TransformerBuilder : LayerBuilder {
 public:
  explicit TransformerBuilder(const Workload& workload)
      : LayerBuilder(workload),
        workload_(workload),
        model_(workload.model),
        decoder_(*this, workload) {
    decoder_.shape_graph();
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

    decoder_.start_head();
    placed_as = "lm_head";
    decoder_.add_sampling(head(decoder_.seen(hidden), table), "sample", "sample");

    stage = Stage::kSetup;
    placed_as = "attention";
    cache.add_setup();
    return std::move(graph);
  }

 private:
  View embed(std::size_t table) {
    const View hidden = activation("hidden", model_.hidden_dim);
    add("embed", Embedding{hidden, table, static_cast<float>(model_.embedding_scale)});
    if (model_.learned_positions) add_positions(hidden, workload_.learned_positions());
    expose("embed", hidden);
    return hidden;
  }

  View head(const View& hidden, std::size_t table) {
    const View normed = norm_for_projection("final_norm", hidden);
    const View logits = decoder_.new_logits(model_.vocab_size);
    add("lm_head", projection(logits, normed, head_weights(table)));
    if (model_.logit_softcap != 0) {
      Rowwise cap{Opcode::kSoftCap, logits, logits};
      cap.beta = static_cast<float>(model_.logit_softcap);
      add("logit_softcap", cap);
    }
    return logits;
  }

  std::size_t head_weights(std::size_t table) {
    if (!decoder_.has_subset())
      return model_.tied_embeddings ? table : vocabulary_matrix("lm_head");
    return decoder_.subset_matrix(model_.tied_embeddings ? "embedding" : "lm_head",
                                  model_.hidden_dim, workload_.precisions.lm_head);
  }

  std::size_t vocabulary_matrix(const std::string& name) {
    return matrix(name, model_.hidden_dim, workload_.precisions.lm_head,
                  {{name, model_.vocab_size}});
  }

  const Workload& workload_;
  const ModelShape& model_;
  DecoderOperators decoder_;
};

}  // namespace

Graph build_transformer(const Workload& workload) {
  return TransformerBuilder(workload).build();
}

}  // namespace vp_npu

#include "compiler/graph/transformer.hpp"

#include <cmath>
#include <utility>

namespace vp_npu {
namespace {

using Kind = View::Kind;

// A row holds the cosines of a position's angles, then their sines.
Constant rotary_table(const ModelShape& model, std::int64_t positions) {
  Constant table{"rotary_table", positions, model.head_dim, {DataType::kFp32, DataType::kFp32}};
  table.formula = [pairs = model.head_dim / 2, theta = model.rope_theta](std::int64_t position,
                                                                         float* values) {
    for (std::int64_t pair = 0; pair < pairs; ++pair) {
      const double angle = position * std::pow(theta, -static_cast<double>(pair) / pairs);
      values[pair] = static_cast<float>(std::cos(angle));
      values[pairs + pair] = static_cast<float>(std::sin(angle));
    }
  };
  return table;
}

class TransformerBuilder {
 public:
  explicit TransformerBuilder(const Workload& workload)
      : model_(workload.model), precisions_(workload.precisions) {
    graph_.layers = model_.layers;
    graph_.cache = {model_.kv_heads, workload.context_len, model_.head_dim, precisions_.kv_cache};
  }

  Graph build() && {
    const std::size_t table = vocabulary_matrix("embedding");
    const View hidden = activation("hidden", model_.hidden_dim);
    add("embed", Embedding{hidden, table});

    stage_ = Stage::kLayer;
    add_to(hidden, "attention_add", attention(norm("attention_norm", hidden)));
    add_to(hidden, "ffn_add", feed_forward(norm("ffn_norm", hidden)));

    stage_ = Stage::kHead;
    View last = hidden;
    last.kind = Kind::kLastToken;
    const View normed = norm("final_norm", last);
    const View logits = activation("logits", model_.vocab_size, DataType::kFp32);
    add("lm_head",
        Projection{logits, normed, model_.tied_embeddings ? table : vocabulary_matrix("lm_head")});
    add("sample", Sampling{logits});
    graph_.logits = logits.index;
    return std::move(graph_);
  }

 private:
  View attention(const View& input) {
    const std::int64_t head_dim = model_.head_dim;
    const std::int64_t q_cols = model_.heads * head_dim;
    const std::int64_t kv_cols = model_.kv_heads * head_dim;
    const View qkv = project("qkv_proj", input, {{"q", q_cols}, {"k", kv_cols}, {"v", kv_cols}});
    const View queries = qkv.columns(0, q_cols);
    const View keys{Kind::kKeys, 0, 0, kv_cols, graph_.cache.type};
    const View values{Kind::kValues, 0, 0, kv_cols, graph_.cache.type};

    Rowwise write_keys{Opcode::kConvert, keys, qkv.columns(q_cols, kv_cols), {}, head_dim};
    if (model_.rotary) {
      const View angles = view(Kind::kByPosition, rotary_table(model_, graph_.cache.positions));
      add("q_rotary", Rowwise{Opcode::kRotary, queries, queries, angles, head_dim});
      write_keys.opcode = Opcode::kRotary;
      write_keys.b = angles;
    }
    add("k_cache_write", write_keys);
    add("v_cache_write",
        Rowwise{Opcode::kConvert, values, qkv.columns(q_cols + kv_cols, kv_cols), {}, head_dim});

    const View mixed = activation("attention", q_cols);
    add("attention", Attention{mixed, queries, keys, values, model_.heads / model_.kv_heads,
                               1 / std::sqrt(static_cast<float>(head_dim))});
    return project("o_proj", mixed, {{"o", model_.hidden_dim}});
  }

  View feed_forward(const View& input) {
    const std::int64_t width = model_.ffn_dim;
    const View both = project("gate_up_proj", input, {{"gate", width}, {"up", width}});
    const View gate = both.columns(0, width);
    add("ffn_activation", Rowwise{Opcode::kSilu, gate, gate, both.columns(width, width)});
    return project("down_proj", gate, {{"down", model_.hidden_dim}});
  }

  View norm(const std::string& name, const View& input) {
    const WeightFormat format{precisions_.activations, precisions_.activations};
    const View gain =
        view(Kind::kBroadcast, {name, 1, input.cols, format, in_layer(), false, {{name, 1}}});
    const View out = activation(name, input.cols);
    add(name, Rowwise{Opcode::kRmsNorm, out, input, gain, input.cols,
                      static_cast<float>(model_.norm_eps)});
    return out;
  }

  View project(const std::string& name, const View& input, const std::vector<ConstantPart>& parts) {
    std::int64_t outputs = 0;
    for (const ConstantPart& part : parts) outputs += part.rows;
    const View out = activation(name, outputs);
    add(name, Projection{out, input,
                         constant({name, outputs, input.cols, precisions_.weights, in_layer(), true,
                                   parts})});
    return out;
  }

  void add_to(const View& sum, const std::string& name, const View& term) {
    add(name, Rowwise{Opcode::kAdd, sum, sum, term});
  }

  std::size_t vocabulary_matrix(const std::string& name) {
    const std::int64_t rows = model_.vocab_size;
    return constant(
        {name, rows, model_.hidden_dim, precisions_.lm_head, false, true, {{name, rows}}});
  }

  View activation(const std::string& name, std::int64_t cols) {
    return activation(name, cols, precisions_.activations);
  }

  View activation(const std::string& name, std::int64_t cols, DataType type) {
    graph_.activations.push_back({name, stage_, cols, type});
    return {Kind::kActivation, graph_.activations.size() - 1, 0, cols, type};
  }

  std::size_t constant(Constant matrix) {
    graph_.constants.push_back(std::move(matrix));
    return graph_.constants.size() - 1;
  }

  View view(Kind kind, const Constant& matrix) {
    return {kind, constant(matrix), 0, matrix.cols, matrix.format.stored};
  }

  template <class Work>
  void add(const std::string& name, const Work& work) {
    graph_.operators.push_back({name, stage_, work});
  }

  bool in_layer() const { return stage_ == Stage::kLayer; }

  const ModelShape& model_;
  const Precisions& precisions_;
  Graph graph_;
  Stage stage_ = Stage::kInput;
};

}  // namespace

Graph build_transformer(const Workload& workload) {
  return TransformerBuilder(workload).build();
}

}  // namespace vp_npu

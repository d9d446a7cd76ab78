#include "compiler/checkpoint/tensor_binding.hpp"

#include <algorithm>
#include <cstring>
#include <fmt/core.h>
#include <set>

#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

// One of the compiler's matrices.
struct MatrixPart {
  std::string name;
  std::int64_t outputs;
  std::int64_t paired_head_dim = 0;
};

// Comparing the two ends spares reading both matrices; training leaves no row unchanged.
bool look_equal(const TensorData& a, const TensorData& b) {
  if (a.type != b.type) return false;
  const std::uint64_t sample = std::min<std::uint64_t>(a.size_bytes, 1 << 16);
  const std::uint64_t tail = a.size_bytes - sample;
  return std::memcmp(a.bytes(), b.bytes(), sample) == 0 &&
         std::memcmp(a.bytes() + tail, b.bytes() + tail, sample) == 0;
}

class Binder {
 public:
  Binder(ModelDescription& model, const TensorTable& table, const TensorNames& names)
      : model_(model), table_(table), names_(names), hidden_(model.count("model.hidden_dim")) {}

  BoundTensors bind() {
    refuse_shared_experts();
    bind_embeddings();
    bind_norm("final_norm", hidden_);
    for (layer_ = 0; layer_ < model_.count("model.num_layers"); ++layer_) bind_layer();
    if (model_.is_whisper()) bind_speech();
    refuse_overlaps();
    notice_unused();
    return std::move(bound_);
  }

 private:
  std::string stem_of(const std::string& name) const {
    if (names_.outer.count(prefix_ + name) > 0) return names_.outer.at(prefix_ + name);
    return fmt::format("{}{}.{}", layers_, layer_, names_.in_layer.at(name));
  }

  BoundTensor& bound(const std::string& name) { return bound_[{prefix_ + name, layer_}]; }

  TensorData use(const std::string& stored_name, const TensorShape& shape) {
    return used_[stored_name] = checked_data(table_.at(stored_name), shape);
  }

  void bind_table(const std::string& name, const std::string& stored_name, std::int64_t rows) {
    bound(name) = {use(stored_name, {rows, hidden_}), rows, hidden_, 0, rows};
  }

  void bind_embeddings() {
    const std::int64_t vocab = model_.count("model.vocab_size");
    const std::string head = stem_of("lm_head") + ".weight";
    std::string embedding = stem_of("embedding") + ".weight";
    if (model_.flag("model.tied_embeddings") && table_.has(head)) {
      // A file may keep either name of a tied pair, or both.
      if (!table_.has(embedding)) embedding = head;
      if (!look_equal(use(embedding, {vocab, hidden_}), use(head, {vocab, hidden_}))) {
        model_.set("model.tied_embeddings", false, {table_.source, head});
        model_.notices.push_back(fmt::format(
            "{}: {} differs from the embeddings, so the two are not tied", table_.source, head));
      }
    }
    bind_table("embedding", embedding, vocab);
    if (!model_.flag("model.tied_embeddings")) bind_table("lm_head", head, vocab);
    if (model_.flag("model.learned_positions")) {
      bind_table("position_embedding", stem_of("position_embedding") + ".weight",
                 model_.count("model.max_positions"));
    }
  }

  void bind_norm(const std::string& name, std::int64_t width) {
    BoundTensor gains{use(stem_of(name) + ".weight", {width}), 1, width, 0, width, true};
    gains.add_one = names_.gains_less_one;
    bound(name) = gains;
    if (model_.text("model.norm") != "layer") return;
    bound(name + "_bias") = {use(stem_of(name) + ".bias", {width}), 1, width, 0, width, true};
  }

  // `parts` lie one after the other in the stored matrix.
  void bind_matrix(const std::string& name, const std::vector<MatrixPart>& parts,
                   std::int64_t inputs, bool biased) {
    std::int64_t channels = 0;
    for (const MatrixPart& part : parts) channels += part.outputs;
    const std::string stem = stem_of(name);
    const TensorData weights =
        use(stem + ".weight",
            names_.transposed ? TensorShape{inputs, channels} : TensorShape{channels, inputs});
    std::int64_t first = 0;
    for (const auto& [part, outputs, paired] : parts) {
      bound(part) = {weights, outputs, inputs, first, channels, false, names_.transposed, paired};
      if (biased && names_.unbiased.count(name) > 0) {
        bound(part + "_bias") = {weights, 1, outputs};
        bound(part + "_bias").is_zero = true;
      } else if (biased) {
        bound(part + "_bias") = {
            use(stem + ".bias", {channels}), 1, outputs, first, channels, true, false, paired};
      }
      first += outputs;
    }
  }

  // Matrices with one input, which a checkpoint may store as one under `fused_name`.
  void bind_group(const std::string& fused_name, const std::vector<MatrixPart>& parts,
                  bool biased) {
    if (names_.in_layer.count(fused_name) > 0)
      return bind_matrix(fused_name, parts, hidden_, biased);
    for (const MatrixPart& part : parts) bind_matrix(part.name, {part}, hidden_, biased);
  }

  // Each expert's matrix of that name.
  std::vector<TensorData> use_experts(const std::string& name, std::int64_t rows,
                                      std::int64_t cols) {
    const std::int64_t experts = model_.count("model.num_experts");
    const std::string stored = fmt::format("{}{}.{}", layers_, layer_, names_.experts.at(name));
    std::vector<TensorData> matrices;
    if (const std::size_t number = stored.find("{}"); number != std::string::npos) {
      for (std::int64_t expert = 0; expert < experts; ++expert)
        matrices.push_back(
            use(std::string(stored).replace(number, 2, std::to_string(expert)), {rows, cols}));
      return matrices;
    }
    TensorData slice = use(stored, {experts, rows, cols});
    slice.size_bytes /= experts;
    for (std::int64_t expert = 0; expert < experts; ++expert, slice.offset += slice.size_bytes)
      matrices.push_back(slice);
    return matrices;
  }

  void bind_expert_matrix(const std::string& name, std::int64_t outputs, std::int64_t inputs) {
    const bool is_fused = name != "down" && names_.experts.count("gate_up") > 0;
    const std::int64_t channels = is_fused ? 2 * outputs : outputs;
    std::vector<TensorData> matrices = use_experts(is_fused ? "gate_up" : name, channels, inputs);
    BoundTensor& tensor = bound("expert_" + name);
    tensor = {matrices.front(), model_.count("model.num_experts") * outputs, inputs,
              is_fused && name == "up" ? outputs : 0, channels};
    tensor.experts = std::move(matrices);
  }

  void bind_experts(std::int64_t ffn) {
    if (const std::string dense = stem_of("down") + ".weight"; table_.has(dense)) {
      refuse_tensor(table_.at(dense), "a dense FFN among layers of experts is not supported",
                    "use a model with only experts in every layer");
    }
    bind_table("router", stem_of("router") + ".weight", model_.count("model.num_experts"));
    bind_expert_matrix("gate", ffn, hidden_);
    bind_expert_matrix("up", ffn, hidden_);
    bind_expert_matrix("down", hidden_, ffn);
  }

  // Left unused, it would only get a notice, and the values would be wrong.
  void refuse_shared_experts() const {
    for (const auto& [name, tensor] : table_.tensors) {
      if (name.find(".shared_expert") == std::string::npos &&
          name.find("_shexp.") == std::string::npos)
        continue;
      refuse_tensor(tensor, "a shared expert is not supported", "use a model without one");
    }
  }

  void bind_dense_ffn(std::int64_t ffn, bool biased) {
    std::vector<MatrixPart> widening{{"up", ffn}};
    if (!model_.has_gpt2_layers()) widening.insert(widening.begin(), {"gate", ffn});
    bind_group("gate_up", widening, biased);
    bind_matrix("down", {{"down", hidden_}}, ffn, biased);
  }

  void bind_layer() {
    const std::int64_t head_dim = model_.count("model.head_dim");
    const std::int64_t queries = model_.count("model.num_heads") * head_dim;
    const std::int64_t keys = model_.count("model.num_kv_heads") * head_dim;
    const std::int64_t ffn = model_.count("model.ffn_dim");
    const std::int64_t paired = names_.paired_rotary ? head_dim : 0;
    const std::string biases = model_.text("model.biases");
    const bool output_bias = biases == "attention" || biases == "all";
    const bool ffn_bias = biases == "ffn" || biases == "all";

    bind_norm("attention_norm", hidden_);
    bind_group("qkv", {{"q", queries, paired}, {"k", keys, paired}, {"v", keys}},
               output_bias || biases == "qkv");
    bind_matrix("o", {{"o", hidden_}}, queries, output_bias);
    bind_norm("ffn_norm", hidden_);
    if (model_.has_experts()) {
      bind_experts(ffn);
    } else {
      bind_dense_ffn(ffn, ffn_bias);
    }
    if (model_.flag("model.qk_norm")) {
      bind_norm("q_norm", head_dim);
      bind_norm("k_norm", head_dim);
    }
    if (model_.flag("model.post_norms")) {
      bind_norm("post_attention_norm", hidden_);
      bind_norm("post_ffn_norm", hidden_);
    }
  }

  void bind_convolution(const std::string& name, std::int64_t channels) {
    constexpr std::int64_t kTaps = 3;
    bound(name) = {use(stem_of(name) + ".weight", {hidden_, channels, kTaps}), hidden_,
                   channels * kTaps, 0, hidden_};
    bound(name + "_bias") = {use(stem_of(name) + ".bias", {hidden_}), 1, hidden_, 0, hidden_, true};
  }

  void bind_speech() {
    const auto bind_square = [&](const char* name) {
      bind_matrix(name, {{name, hidden_}}, hidden_, /*biased=*/true);
    };
    for (layer_ = 0; layer_ < model_.count("model.num_layers"); ++layer_) {
      prefix_.clear();
      bind_norm("cross_attention_norm", hidden_);
      for (const char* name : {"cross_q", "cross_o"}) bind_square(name);
      prefix_ = kEncoderPrefix;
      for (const char* name : {"cross_k", "cross_v"}) bind_square(name);
    }
    layers_ = names_.encoder_layers;
    for (layer_ = 0; layer_ < model_.count("model.encoder_layers"); ++layer_) bind_layer();
    layer_ = 0;
    bind_convolution("conv1", model_.count("model.mel_bins"));
    bind_convolution("conv2", hidden_);
    bind_table("position_embedding", stem_of("position_embedding") + ".weight",
               model_.count("model.audio_positions"));
    bind_norm("final_norm", hidden_);
  }

  void refuse_overlaps() const {
    // Files are mapped apart, so addresses order the tensors of all of them.
    std::set<std::pair<const std::uint8_t*, std::string>> by_address;
    for (const auto& [name, data] : used_) by_address.emplace(data.bytes(), name);
    const std::string* previous = nullptr;
    for (const auto& [start, name] : by_address) {
      if (previous &&
          std::less<>()(start, used_.at(*previous).bytes() + used_.at(*previous).size_bytes)) {
        refuse_tensor(table_.at(name), "the tensor overlaps " + *previous, kDownloadAgain);
      }
      previous = &name;
    }
  }

  void notice_unused() {
    std::vector<std::string> unused;
    for (const auto& entry : table_.tensors) {
      const std::string& name = entry.first;
      const auto in_name = [&](const std::string& part) {
        return name.find(part) != std::string::npos;
      };
      if (used_.count(name) == 0 &&
          std::none_of(names_.harmless.begin(), names_.harmless.end(), in_name)) {
        unused.push_back(name);
      }
    }
    if (unused.empty()) return;
    model_.notices.push_back(fmt::format(
        "{}: the model does not use {}{}", table_.source, printable(unused.front()),
        unused.size() > 1 ? fmt::format(" and {} more of the tensors", unused.size() - 1) : ""));
  }

  ModelDescription& model_;
  const TensorTable& table_;
  const TensorNames& names_;
  const std::int64_t hidden_;
  std::int64_t layer_ = 0;
  std::string layers_ = names_.layers;  // the stack that is being bound
  std::string prefix_;                  // of the compiler's names
  std::map<std::string, TensorData> used_;
  BoundTensors bound_;
};

}  // namespace

BoundTensors bind_tensors(ModelDescription& model, const TensorTable& table,
                          const TensorNames& names) {
  return Binder(model, table, names).bind();
}

}  // namespace vp_npu

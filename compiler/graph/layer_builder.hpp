// The blocks of a transformer's layers, as the model's options shape them.
#pragma once

#include <string>
#include <vector>

#include "compiler/graph/cache_operators.hpp"
#include "compiler/graph/graph_builder.hpp"

namespace vp_npu {

class LayerBuilder : public GraphBuilder {
 public:
  using Parts = std::vector<ConstantPart>;

  explicit LayerBuilder(const Workload& workload);

  // Each adds its result to `hidden`.
  void add_positions(const View& hidden, std::int64_t positions);
  void add_self_attention(const View& hidden, bool is_causal);
  void add_cross_attention(const View& hidden);
  void add_feed_forward(const View& hidden);

  View norm_for_projection(const std::string& name, const View& input);
  View project(const std::string& name, const View& input, const Parts& parts, bool has_bias);
  View projection_input(const std::string& name, std::int64_t cols);
  // One opcode on each element, in tiles that hold whole blocks of `out`.
  void add_elementwise(const std::string& name, Opcode opcode, const View& out, const View& a,
                       const View& b = {});

  CacheOperators cache{*this};

 protected:
  static Parts biases_of(Parts parts);
  void add_biases(const std::string& name, const View& out, const Parts& biases);
  // `weights` are those of one decoder layer's keys and values.
  void fill_cross_cache(const std::string& name, const View& encoded, std::size_t weights,
                        const Parts& biases);

  // For each part, what the adapter adds to it; none if it is no target. In lora_builder.cpp.
  std::vector<View> adapt(const std::string& name, const View& input, const Parts& parts);
  void add_updates(const View& out, const Parts& parts, const std::vector<View>& updates);

  // The next three are in expert_builder.cpp.
  WeightFormat router_format() const;
  Routing route(const std::string& name, const View& scores, const Experts& experts);

 private:
  View mix_experts(const View& input);

  Parts widening_parts(const std::string& prefix) const;
  View activate(const View& wide);
  Attention attention_over(const std::string& name, const View& queries, const View& keys,
                           const View& values, bool is_causal);
  View quantised_for_projection(const std::string& name, const View& mixed);
  void place_in_sequence(const View& queries, const View& keys, const View& cached_keys);
  void add_block(const std::string& name, const View& hidden, const View& result);
  void norm(const std::string& name, const View& out, const View& input, Norm kind,
            std::int64_t width);

  const ModelShape& model_;
  const Precisions& precisions_;
  const Lora& lora_;
};

}  // namespace vp_npu

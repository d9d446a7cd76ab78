// What every graph that chooses tokens has, whatever its layers are.
#pragma once

#include <string>

#include "compiler/graph/graph_builder.hpp"

namespace vp_npu {

// The calls come in this order.
class DecoderOperators {
 public:
  DecoderOperators(GraphBuilder& builder, const Workload& workload);

  // Sets the graph's layers, its cache and the like.
  void shape_graph();

  // Sets the stage of what follows the layers.
  void start_head();
  // A view of any stage's activation, as the current one sees it.
  View seen(View view) const;

  bool has_subset() const { return !subset_.empty(); }
  // A copy of those rows of `name` alone, so that they stream in long runs.
  std::size_t subset_matrix(const std::string& name, std::int64_t cols, const WeightFormat& format);
  View new_logits(std::int64_t cols);
  void add_sampling(View logits, const std::string& name, const std::string& placed_as);

 private:
  View quantised(const View& logits);
  View dequantised(const View& logits);
  View allowed_tokens(std::int64_t cols);
  View subset_ids();

  GraphBuilder& builder_;
  Graph& graph_;
  const Workload& workload_;
  std::vector<std::uint32_t> subset_;
};

}  // namespace vp_npu

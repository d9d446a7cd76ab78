// The operators around the KV cache, which differ with its layout.
#pragma once

#include "compiler/graph/graph_builder.hpp"

namespace vp_npu {

// The calls come in this order, each in its own stage.
class CacheOperators {
 public:
  explicit CacheOperators(GraphBuilder& builder) : builder_(builder), graph_(builder.graph) {}

  void add_reorder();
  void add_masks();
  // Where a pass writes its keys or its values.
  View destination(View::Kind kind);
  void add_attention(const std::string& name, const Attention& attention);
  void add_setup();

 private:
  View cached(View::Kind kind) const;
  void expose_cache();
  View add_mask(const std::string& name, std::int64_t window);

  GraphBuilder& builder_;
  const Graph& graph_;
  View mask_, window_mask_;
};

}  // namespace vp_npu

#include "compiler/graph/cache_operators.hpp"

namespace vp_npu {

void CacheOperators::add_reorder() {
  if (graph_.beams > 1) builder_.add("reorder_cache", CacheReorder{});
}

void CacheOperators::add_masks() {
  if (!graph_.cache.is_smart_mask()) return;
  const Windows& windows = graph_.windows;
  mask_ = add_mask("attention_mask", windows.alternate() ? 0 : windows.positions);
  if (windows.alternate()) window_mask_ = add_mask("window_mask", windows.positions);
}

View CacheOperators::destination(View::Kind kind) {
  const View cache = cached(kind);
  if (!graph_.cache.is_smart_mask()) return cache;
  return builder_.pinned_activation(kind == View::Kind::kKeys ? "new_keys" : "new_values",
                                    cache.cols, cache.format);
}

void CacheOperators::add_attention(const std::string& name, const Attention& attention) {
  if (graph_.cache.is_smart_mask()) {
    builder_.add(name, MaskedAttention{attention, mask_, window_mask_});
    builder_.expose("mask", {});
    builder_.add("kv_append", CacheAppend{attention.keys, attention.values});
    expose_cache();
  } else {
    expose_cache();
    builder_.add(name, attention);
    builder_.expose("mask", {});
  }
}

// With chunks of one token, both phases have the same pitch.
void CacheOperators::add_setup() {
  if (graph_.cache.chunk_tokens > 1) builder_.add("k_rearrange", KeyRearrangement{});
}

View CacheOperators::cached(View::Kind kind) const {
  return {kind, 0, 0, graph_.cache.heads * graph_.cache.head_dim, graph_.cache.format};
}

void CacheOperators::expose_cache() {
  builder_.expose("k_cache", cached(View::Kind::kKeys));
  builder_.expose("v_cache", cached(View::Kind::kValues));
}

View CacheOperators::add_mask(const std::string& name, std::int64_t window) {
  const View mask = builder_.pinned_activation(name, graph_.cache.positions, {DataType::kUint16});
  builder_.add(name, MaskWrite{mask, window});
  return mask;
}

}  // namespace vp_npu

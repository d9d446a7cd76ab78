// The static KV layout: [sequence][layer][keys, values][head][position][head_dim].
// smart_mask differs only within a head, which has room for its aligned parts.
#pragma once

#include <cstdint>

#include "compiler/graph/graph.hpp"
#include "compiler/weights/matrix_layout.hpp"

namespace vp_npu {

struct CacheLayout {
  std::int64_t position_stride;
  std::int64_t head_stride;
  std::int64_t values_offset;
  std::int64_t layer_bytes;
  std::int64_t layer_stride;  // 0 if no cache is kept

  explicit CacheLayout(const CacheShape& shape)
      : position_stride(shape.format.bytes(shape.head_dim)),
        head_stride(round_up(round_up(shape.positions, shape.block_positions) * position_stride,
                             kAlignment) +
                    (shape.is_smart_mask() ? 2 * kAlignment : 0)),
        values_offset(shape.heads * head_stride),
        layer_bytes(2 * values_offset),
        layer_stride(shape.is_kept ? layer_bytes : 0) {}
};

inline std::int64_t sequence_cache_bytes(const Graph& graph) {
  return graph.layers * CacheLayout(graph.cache).layer_stride;
}

}  // namespace vp_npu

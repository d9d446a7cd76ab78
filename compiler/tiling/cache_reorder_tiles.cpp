// A tile is `cols` positions of `depth` heads. The cores divide a layer's heads of keys and values.
#include <algorithm>

#include "compiler/memory/cache_layout.hpp"
#include "compiler/tiling/operator_tiles.hpp"

namespace vp_npu {
namespace {

std::int64_t own_heads(const TilingContext& context) {
  return ceil_div(2 * context.graph.cache.heads, context.cores);
}

}  // namespace

void offer_tilings(const CacheReorder& /*op*/, const Offering& to) {
  if (!to.context.phase.decodes()) return to.offer({});
  const CacheShape& cache = to.context.graph.cache;
  for (const std::int64_t positions : tile_sizes(cache.positions)) {
    for (const std::int64_t heads : tile_sizes(own_heads(to.context))) {
      for (std::int64_t slots = 1; slots <= 2; ++slots) {
        Tiling tiling{1, positions, heads, slots};
        tiling[BufferUse::kInput] = {heads, positions * CacheLayout(cache).position_stride, slots};
        to.offer(tiling);
      }
    }
  }
}

// At worst, all beams of a stream continue one, which keeps its place.
Cost cost_of(const CacheReorder& /*op*/, const Tiling& tiling, const TilingContext& context,
             Pass pass) {
  if (!context.phase.decodes()) return {};
  const Graph& graph = context.graph;
  const CacheLayout layout(graph.cache);
  const std::int64_t copies = pass.tokens / graph.beams * (graph.beams - 1) * graph.layers_to_run();
  const double cores = 2.0 * graph.cache.heads / own_heads(context);
  Tally tally(context.costs, context.mac_cols);
  std::int64_t tiles = 0;
  for_each_size(own_heads(context), tiling.depth, [&](auto heads, auto depths) {
    for_each_size(pass.position, tiling.cols, [&](auto positions, auto widths) {
      const Shape tile{positions * layout.position_stride, heads, layout.head_stride};
      const Times times{static_cast<double>(copies * depths * widths), cores};
      tally.transfer(context.dma.load(true), Direction::kRead, tile, times);
      tally.transfer(context.dma.store(), Direction::kWrite, tile, times);
      tiles += copies * depths * widths;
    });
  });
  return tally.pipeline_cost(tiles, tiling.slots);
}

}  // namespace vp_npu

// smart_mask's operators that take only one DMA engine, whose commands then never overlap.
#include <algorithm>

#include "compiler/memory/smart_mask_layout.hpp"
#include "compiler/tiling/operator_tiles.hpp"

namespace vp_npu {
namespace {

// Whole rows if one fits, and else pieces of one row.
void offer_plain_tiles(const Offering& to, std::int64_t rows, std::int64_t cols, DataType type,
                       std::int64_t token_ways) {
  const std::int64_t room = to.room.scratch_bytes / kAlignment * kAlignment / bytes_of(type);
  if (room < 1) return;
  Tiling tiling{evened(rows, std::max<std::int64_t>(1, room / cols)), evened(cols, room), 1, 1,
                token_ways};
  tiling[BufferUse::kOutput] = {tiling.rows, bytes_of(type, tiling.cols)};
  to.offer(tiling);
}

}  // namespace

// The cores divide the tokens.
void offer_tilings(const MaskWrite& op, const Offering& to) {
  const std::int64_t cores = to.context.cores;
  offer_plain_tiles(to, ceil_div(to.pass.tokens, cores), op.out.cols, op.out.format.type, cores);
}

Cost cost_of(const MaskWrite& op, const Tiling& tiling, const TilingContext& context, Pass pass) {
  const QueueId queue = context.dma.store();
  const auto tiles = static_cast<double>(ceil_div(pass.tokens, tiling.rows * context.cores) *
                                         ceil_div(op.out.cols, tiling.cols));
  const Shape tile = context.tile_shape(op.out, tiling.rows, tiling.cols);
  Tally tally(context.costs, context.mac_cols);
  tally.copy(queue, tile, tiles);
  tally.copy(queue, {tile.run_bytes / 4}, 2 * tiles * tiling.rows);
  tally.transfer(queue, Direction::kWrite, tile, {tiles});
  return tally.cost(0, 0);
}

// A tile is `rows` tokens of `depth` heads. The cores divide the heads.
void offer_tilings(const CacheAppend& op, const Offering& to) {
  const CacheShape& cache = to.context.graph.cache;
  for (const std::int64_t heads : tile_sizes(ceil_div(cache.heads, to.context.cores))) {
    const std::int64_t cols = heads * cache.head_dim;
    Tiling tiling{1, 1, heads};
    const auto size = [&](Tiling& sized) {
      sized[BufferUse::kInput] = {sized.rows, spread_pitch(op.keys.bytes(cols), sized.rows)};
      sized[BufferUse::kOutput] = {sized.rows == 1 ? 0 : cols,
                                   bytes_of(cache.format.type, sized.rows)};
    };
    if (fit_rows(tiling, to.context.phase.pass_tokens, to.room, size)) to.offer(tiling);
  }
}

Cost cost_of(const CacheAppend& op, const Tiling& tiling, const TilingContext& context,
             Pass /*pass*/) {
  const CacheShape& cache = context.graph.cache;
  const Phase& phase = context.phase;
  const SmartMaskLayout layout(cache, phase.pass_tokens);
  const QueueId queue = context.dma.store();
  const std::int64_t own = ceil_div(cache.heads, context.cores);
  const std::int64_t tokens = tiling.rows;
  Tally tally(context.costs, context.mac_cols);
  for_each_size(own, tiling.depth, [&](auto heads, auto count) {
    const Times tiles{
        static_cast<double>(count * phase.sequences * ceil_div(phase.pass_tokens, tokens)),
        static_cast<double>(cache.heads) / own};
    const auto store = [&](std::int64_t run_bytes, std::int64_t rows, std::int64_t pitch) {
      if (run_bytes == 0) return;
      tally.transfer(queue, Direction::kWrite, {run_bytes, rows, pitch, heads, layout.head_stride},
                     tiles);
    };
    tally.transfer(queue, Direction::kRead,
                   context.tile_shape(op.keys, tokens, heads * cache.head_dim),
                   {2 * tiles.count, tiles.cores});
    if (tokens > 1) {
      tally.copy(queue, {layout.element_bytes, tokens * cache.head_dim, layout.position_stride},
                 tiles.count * heads);
    }
    store(tokens * layout.element_bytes, cache.head_dim, layout.key_pitch);
    store(layout.scale_bytes, tokens, layout.scale_bytes);
    store(layout.value_pitch, tokens, layout.value_pitch);
    store(layout.scale_bytes, tokens, layout.scale_bytes);
  });
  return tally.cost(0, 0);
}

// A tile is `rows` of one head's rows of keys, by `cols` positions. The cores divide the heads.
void offer_tilings(const KeyRearrangement& /*op*/, const Offering& to) {
  const CacheShape& cache = to.context.graph.cache;
  offer_plain_tiles(to, cache.head_dim, cache.positions - cache.chunk_tokens, cache.format.type, 1);
}

// A first prefill finds nothing to move.
Cost cost_of(const KeyRearrangement& /*op*/, const Tiling& tiling, const TilingContext& context,
             Pass /*pass*/) {
  if (!context.phase.decodes()) return {};
  const CacheShape& cache = context.graph.cache;
  const SmartMaskLayout narrow(cache, cache.chunk_tokens);
  const std::int64_t own = ceil_div(cache.heads, context.cores);
  const Times tiles{static_cast<double>(context.phase.sequences * context.graph.layers_to_run() *
                                        own * ceil_div(cache.head_dim, tiling.rows) *
                                        ceil_div(narrow.positions, tiling.cols)),
                    static_cast<double>(cache.heads) / own};
  const std::int64_t run_bytes = tiling.cols * narrow.element_bytes;
  Tally tally(context.costs, context.mac_cols);
  tally.transfer(context.dma.store(), Direction::kRead, {run_bytes, tiling.rows, narrow.key_pitch},
                 tiles);
  tally.transfer(context.dma.store(), Direction::kWrite,
                 {run_bytes, tiling.rows, SmartMaskLayout(cache, 1).key_pitch}, tiles);
  return tally.cost(0, 0);
}

}  // namespace vp_npu

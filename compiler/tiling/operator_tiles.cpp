#include "compiler/tiling/operator_tiles.hpp"

#include <algorithm>

#include "compiler/memory/cache_layout.hpp"

namespace vp_npu {
namespace {

// A spread activation's tile is a copy for each core that holds some of its rows.
double copy_blocks(Tally& tally, QueueId queue, const Placement& placement, Shape tile,
                   double count) {
  const std::int64_t holders = ceil_div(tile.rows, placement.core_rows);
  tile.rows = ceil_div(tile.rows, holders);
  return tally.copy(queue, tile, count * static_cast<double>(holders));
}

}  // namespace

Shape TilingContext::tile_shape(const View& view, std::int64_t rows, std::int64_t cols) const {
  if (view.is_cache()) {
    const CacheLayout cache(graph.cache_of(view));
    return {rows * cache.position_stride, cols / graph.cache.head_dim, cache.head_stride};
  }
  const std::int64_t pitch =
      view.is_activation() ? activations.placements[view.index].pitch : view.bytes(view.cols);
  return {view.bytes(cols), view.is_one_row() ? 1 : rows, pitch * view.row_step};
}

double TilingContext::fetch(Tally& tally, QueueId queue, const View& view, std::int64_t rows,
                            std::int64_t cols, Times times) const {
  const Shape shape = tile_shape(view, rows, cols);
  if (activations.is_spread(view))
    return copy_blocks(tally, queue, activations.placements[view.index], shape, times.count);
  return staged(view) ? tally.transfer(queue, Direction::kRead, shape, times)
                      : tally.copy(queue, shape, times.count);
}

double TilingContext::deliver(Tally& tally, const View& out, std::int64_t rows, std::int64_t cols,
                              Times times) const {
  const Shape shape = tile_shape(out, rows, cols);
  if (activations.is_spread(out))
    return copy_blocks(tally, dma.store(), activations.placements[out.index], shape, times.count);
  if (staged(out)) return tally.transfer(dma.store(), Direction::kWrite, shape, times);
  return cores == 1 ? 0 : tally.copy(dma.store(), shape, times.count * (cores - 1));
}

std::vector<std::int64_t> TilingContext::token_ways(std::int64_t tokens) const {
  std::vector<std::int64_t> all;
  for (std::int64_t ways = 1; ways <= std::min(cores, tokens); ++ways) {
    if (cores % ways == 0) all.push_back(ways);
  }
  return all;
}

bool fit_rows(Tiling& tiling, std::int64_t total, const Room& room,
              const std::function<void(Tiling&)>& size_buffers) {
  const auto bytes_with = [&](std::int64_t rows) {
    tiling.rows = rows;
    size_buffers(tiling);
    return tiling.scratch_bytes();
  };
  const std::int64_t most = std::min(total, kLargestTile / tiling.depth);
  const std::int64_t largest = bytes_with(most);
  if (largest <= room.scratch_bytes) return true;
  const std::int64_t least = bytes_with(1);
  if (least > room.scratch_bytes) return false;
  // Buffers grow about evenly with their rows.
  const double share = static_cast<double>(room.scratch_bytes - least) / (largest - least);
  std::int64_t rows = std::min(most, 2 + static_cast<std::int64_t>(share * (most - 1)));
  while (bytes_with(evened(total, rows)) > room.scratch_bytes) rows = tiling.rows - 1;
  return true;
}

std::vector<std::int64_t> tile_sizes(std::int64_t total, std::int64_t quantum,
                                     std::int64_t per_octave) {
  std::vector<std::int64_t> sizes;
  for (std::int64_t size = 1; size < std::min(total, quantum); size *= 2) sizes.push_back(size);
  // With two to an octave: 1, 2, 3, 4, 6, 8, 12, ... quanta
  for (std::int64_t quanta = 1, power = 1; quanta * quantum <= kLargestTile;) {
    const std::int64_t tiles = ceil_div(total, quanta * quantum);
    const std::int64_t size = std::min(total, round_up(ceil_div(total, tiles), quantum));
    if (sizes.empty() || size > sizes.back()) sizes.push_back(size);
    if (tiles == 1) break;
    quanta += std::max<std::int64_t>(1, power / per_octave);
    if (quanta == 2 * power) power = quanta;
  }
  return sizes;
}

}  // namespace vp_npu

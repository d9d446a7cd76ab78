#include "compiler/tiling/operator_tiles.hpp"

#include <algorithm>

#include "compiler/memory/cache_layout.hpp"

namespace vp_npu {
namespace {

constexpr std::int64_t kLargestTile = 1 << 20;  // a command's dimensions are limited

}  // namespace

Shape TilingContext::tile_shape(const View& view, std::int64_t rows, std::int64_t cols) const {
  if (view.is_cache()) {
    const CacheLayout cache(graph.cache);
    return {rows * cache.position_stride, cols / graph.cache.head_dim, cache.head_stride};
  }
  const std::int64_t pitch =
      view.is_activation() ? activations.placements[view.index].pitch : view.bytes(view.cols);
  return {view.bytes(cols), view.kind == View::Kind::kBroadcast ? 1 : rows, pitch};
}

std::vector<std::int64_t> tile_sizes(std::int64_t total, std::int64_t quantum) {
  std::vector<std::int64_t> sizes;
  for (std::int64_t size = 1; size < std::min(total, quantum); size *= 2) sizes.push_back(size);
  // 1, 2, 3, 4, 6, 8, 12, ... quanta
  for (std::int64_t quanta = 1, power = 1; quanta * quantum <= kLargestTile;) {
    const std::int64_t tiles = ceil_div(total, quanta * quantum);
    const std::int64_t size = std::min(total, round_up(ceil_div(total, tiles), quantum));
    if (sizes.empty() || size > sizes.back()) sizes.push_back(size);
    if (tiles == 1) break;
    quanta += std::max<std::int64_t>(1, power / 2);
    if (quanta == 2 * power) power = quanta;
  }
  return sizes;
}

}  // namespace vp_npu

// What the tilings of operators have in common that take each tile through the vector unit once.
#pragma once

#include <algorithm>

#include "compiler/tiling/operator_tiles.hpp"

namespace vp_npu {

// One tile each for the load, the vector unit and the store.
constexpr std::int64_t kMostGridSlots = 3;

template <class SizeBuffers>
void offer_grid(const Offering& to, std::int64_t tokens, std::int64_t most_rows,
                const std::vector<std::int64_t>& widths, const SizeBuffers& size_buffers) {
  const std::int64_t ways = to.context.cores;
  for (const std::int64_t rows : tile_sizes(std::min(most_rows, ceil_div(tokens, ways)))) {
    for (const std::int64_t cols : widths) {
      // A tile of several short rows moves more slowly than one of as many bytes in whole rows.
      if (rows > 1 && cols != widths.back()) continue;
      for (std::int64_t slots = 1; slots <= kMostGridSlots; ++slots) {
        Tiling tiling{rows, cols, 1, slots, ways};
        size_buffers(tiling);
        to.offer(tiling);
      }
    }
  }
}

// Calls `visit(rows, times)` for the first core's tiles of tokens, and returns their number.
template <class Visit>
std::int64_t for_each_height(Pass pass, const Tiling& tiling, const Visit& visit) {
  const std::int64_t together = tiling.rows * tiling.token_ways;
  for_each_size(pass.tokens, together, [&](auto tokens, auto count) {
    const std::int64_t rows = std::min(tokens, tiling.rows);
    visit(rows, Times{static_cast<double>(count), static_cast<double>(tokens) / rows});
  });
  return ceil_div(pass.tokens, together);
}

inline std::int64_t in_flight(const Tiling& tiling, const TilingContext& context, bool stores) {
  return stores && context.dma.stores_block_loads() ? 1 : tiling.slots;
}

}  // namespace vp_npu

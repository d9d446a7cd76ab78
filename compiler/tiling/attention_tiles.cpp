// A tile is `rows` tokens of `depth` query heads against `cols` cached positions of their KV head.
// A stream slot holds the keys of one such step and the values of the step before.
#include "compiler/tiling/attention_tiles.hpp"

#include <algorithm>
#include <numeric>

#include "compiler/tiling/operator_tiles.hpp"
#include "models/arch/isa/vector_operands.hpp"

namespace vp_npu {
namespace {

constexpr std::size_t kMostWidths = 5;  // that fit a slot, from the widest down

std::int64_t block_of(const CacheShape& cache, const TilingContext& context) {
  return context.phase.decodes() ? cache.block_positions : 1;
}

std::int64_t caches_of(const Attention& op, const TilingContext& context) {
  return context.phase.sequences / sequences_per_cache(op, context.graph, context.phase);
}

void offer_rows(const Attention& op, const Offering& to, std::int64_t tokens, Tiling tiling) {
  const auto size = [&](Tiling& sized) {
    size_attention_buffers(op, to.context.graph.cache, sized);
  };
  for (tiling.slots = 1; tiling.slots <= 2; ++tiling.slots) {
    if (!fit_rows(tiling, tokens, to.room, size)) return;
    // Fewer tokens compute fewer masked scores.
    for (int tried = 0; tried < 4; ++tried) {
      for (tiling.halves = 1; tiling.halves <= std::min<std::int64_t>(2, tiling.rows);
           ++tiling.halves)
        to.offer(tiling);
      if (tiling.rows == 1) break;
      tiling.rows = evened(tokens, tiling.rows / 2);
      size(tiling);
    }
  }
}

Cost layer_cost(const Attention& op, const Tiling& tiling, const TilingContext& context, Pass pass,
                std::int64_t window) {
  const CacheShape& cache = context.graph.cache_of(op.keys);
  const std::int64_t sequences = caches_of(op, context);
  const std::int64_t head_tiles = op.queries.cols / cache.head_dim / tiling.depth;
  const std::int64_t own_head_tiles = ceil_div(head_tiles, context.cores / tiling.token_ways);
  const double head_cores = static_cast<double>(head_tiles) / own_head_tiles;
  const Operand fp32 = typed(DataType::kFp32);
  const Operand own = op.queries.format.operand();
  const Operand cached = cache.format.operand();

  Tally tally(context.costs, context.mac_cols);
  double compute_ns = 0;
  double moves_ns = 0;
  double stream_ns = 0;
  double steps = 0;
  std::int64_t done = 0;
  for_each_size(
      pass.tokens / sequences, tiling.rows * tiling.token_ways, [&](auto all_tokens, auto heights) {
        const std::int64_t tokens = std::min(all_tokens, tiling.rows);
        const std::int64_t halves = std::min(tiling.halves, tokens);
        const std::int64_t rows = ceil_div(tokens, halves) * tiling.depth;
        const std::int64_t cols = tiling.depth * cache.head_dim;
        const Times tiles{static_cast<double>(heights * own_head_tiles * sequences),
                          head_cores * all_tokens / tokens};
        const QueueId loader = context.dma.load(tiling.slots > 1);
        moves_ns += context.fetch(tally, loader, op.queries, tokens, cols, tiles);
        moves_ns += context.deliver(tally, op.out, tokens, cols, tiles);
        compute_ns +=
            tally.vector(Opcode::kSoftmaxEnd,
                         {tokens * tiling.depth, cache.head_dim, own, fp32, fp32}, tiles.count);

        // Masked tiles are skipped, so the middle tile of tokens stands for them all.
        std::int64_t visible = pass.position + done + all_tokens * (heights + 1) / 2;
        if (window != 0) visible = std::min(visible, window + all_tokens - 1);
        if (!op.is_causal) visible = cache.positions;
        done += all_tokens * heights;
        double mac_ns = 0;
        double vector_ns = 0;
        for_each_size(visible, tiling.cols, [&](auto positions, auto widths) {
          const double count = tiles.count * widths;
          steps += count;
          const Shape tile{
              cache.format.bytes(round_up(positions, block_of(cache, context)) * cache.head_dim)};
          stream_ns += tally.stream(context.dma, tile, {2 * count, head_cores});
          Vector step{rows, positions, own, fp32, fp32, fp32, cache.head_dim, 1};
          step.beta = float_field(op.softcap);
          mac_ns += tally.matmul({rows, positions, cache.head_dim, fp32, own, cached, 0, 1},
                                 halves * count);
          vector_ns += tally.vector(Opcode::kSoftmaxStep, step, halves * count);
          mac_ns +=
              tally.matmul({rows, cache.head_dim, positions, fp32, own, cached, 1}, halves * count);
        });
        // Two halves overlap in all but the first scores and the last sums of a tile.
        const double exposed = halves == 1 ? 1 : 0.5 / ceil_div(visible, tiling.cols);
        compute_ns += std::max(mac_ns, vector_ns) + exposed * std::min(mac_ns, vector_ns);
      });
  const bool moves_stall = tiling.slots == 1 || context.dma.stores_block_loads();
  return tally.cost(compute_ns + (moves_stall ? moves_ns : 0),
                    std::min(stream_ns, compute_ns) / steps);
}

}  // namespace

void offer_tilings(const Attention& op, const Offering& to) {
  const TilingContext& context = to.context;
  const CacheShape& cache = context.graph.cache_of(op.keys);
  const std::int64_t block = block_of(cache, context);
  const std::int64_t block_bytes = 2 * cache.format.bytes(block * cache.head_dim);
  // Later passes see more of the cache than the one that the tiles are tuned for.
  std::vector<std::int64_t> widths = tile_sizes(
      ceil_div(cache.positions, block), context.mac_cols / std::gcd(block, context.mac_cols));
  while (!widths.empty() && widths.back() * block_bytes > to.room.slot_bytes) widths.pop_back();

  const std::int64_t tokens = to.pass.tokens / caches_of(op, context);
  for (const std::int64_t ways : context.token_ways(tokens)) {
    for (std::int64_t heads = 1; heads <= op.heads_per_kv_head; ++heads) {
      if (op.heads_per_kv_head % heads != 0) continue;
      for (std::size_t width = 0; width < widths.size(); ++width) {
        const bool is_near_a_fold = widths[width] * block >= context.mac_cols;
        if (width != 0 && !is_near_a_fold && width + kMostWidths < widths.size()) continue;
        offer_rows(op, to, ceil_div(tokens, ways),
                   {1, widths[width] * block, heads, 1, ways, widths[width] * block_bytes});
      }
    }
  }
}

Cost cost_of(const Attention& op, const Tiling& tiling, const TilingContext& context, Pass pass) {
  const Graph& graph = context.graph;
  const double windowed =
      static_cast<double>(graph.windows.windowed_layers(graph.layers)) / graph.layers;
  const Cost full = layer_cost(op, tiling, context, pass, 0);
  if (windowed == 0 || !op.is_causal) return full;
  Cost mean;
  mean.add(full, 1 - windowed);
  mean.add(layer_cost(op, tiling, context, pass, graph.windows.positions), windowed);
  return mean;
}

}  // namespace vp_npu

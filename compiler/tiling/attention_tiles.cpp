// A tile is `rows` tokens of `depth` query heads against `cols` cached positions of their KV head.
#include <algorithm>

#include "compiler/tiling/operator_tiles.hpp"
#include "models/arch/isa/vector_operands.hpp"

namespace vp_npu {
namespace {

Cost layer_cost(const Attention& op, const Tiling& tiling, const TilingContext& context, Pass pass,
                std::int64_t window) {
  const CacheShape& cache = context.graph.cache;
  const std::int64_t head_tiles = op.queries.cols / cache.head_dim / tiling.depth;
  const Operand fp32 = typed(DataType::kFp32);
  const Operand own = op.queries.format.operand();
  const Operand cached = cache.format.operand();

  Tally tally(context.costs);
  double compute_ns = 0;
  double moves_ns = 0;
  double stream_ns = 0;
  std::int64_t steps = 0;
  std::int64_t done = 0;
  for_each_size(pass.tokens, tiling.rows, [&](auto tokens, auto heights) {
    const std::int64_t rows = tokens * tiling.depth;
    const std::int64_t tiles = heights * head_tiles;
    const auto move = [&](const View& view, QueueId queue, Direction direction) {
      const Shape shape = context.tile_shape(view, tokens, tiling.depth * cache.head_dim);
      moves_ns += context.staged(view) ? tally.transfer(queue, direction, shape, tiles)
                                       : tally.copy(queue, shape, tiles);
    };
    move(op.queries, context.dma.load(context.staged(op.out)), Direction::kRead);
    move(op.out, context.dma.store(), Direction::kWrite);
    compute_ns += tally.vector(Opcode::kSoftmaxEnd, {rows, cache.head_dim, own, fp32, fp32}, tiles);

    // Masked tiles are skipped, so the middle tile of tokens stands for them all.
    std::int64_t visible = pass.position + done + tokens * (heights + 1) / 2;
    if (window != 0) visible = std::min(visible, window + tokens - 1);
    done += tokens * heights;
    for_each_size(visible, tiling.cols, [&](auto positions, auto widths) {
      const std::int64_t count = tiles * widths;
      steps += count;
      stream_ns +=
          tally.stream(context.dma, {cache.format.bytes(positions * cache.head_dim)}, 2 * count);
      compute_ns += tally.matmul({rows, positions, cache.head_dim, fp32, own, cached, 0, 1}, count);
      Vector step{rows, positions, own, fp32, fp32, fp32, cache.head_dim, 1};
      step.beta = float_field(op.softcap);
      compute_ns += tally.vector(Opcode::kSoftmaxStep, step, count);
      compute_ns += tally.matmul({rows, cache.head_dim, positions, fp32, own, cached, 1}, count);
    });
  });
  const bool moves_stall = tiling.slots == 1 || context.dma.stores_block_loads();
  return tally.cost(compute_ns + (moves_stall ? moves_ns : 0),
                    std::min(stream_ns, compute_ns) / steps);
}

}  // namespace

void offer_tilings(const Attention& op, const TilingContext& context, Pass pass,
                   const Offer& offer) {
  const CacheShape& cache = context.graph.cache;
  // Later passes see more of the cache than the one that the tiles are tuned for.
  const auto widths = tile_sizes(cache.positions, context.mac_cols);
  for (std::int64_t heads = 1; heads <= op.heads_per_kv_head; ++heads) {
    if (op.heads_per_kv_head % heads != 0) continue;
    for (const std::int64_t tokens : tile_sizes(pass.tokens)) {
      for (const std::int64_t positions : widths) {
        for (const std::int64_t slots : {1, 2}) {
          Tiling tiling{tokens, positions, heads, slots};
          const std::int64_t rows = tokens * heads;
          tiling.stream_bytes = cache.format.bytes(positions * cache.head_dim);
          tiling[BufferUse::kInput] = {tokens, op.queries.bytes(heads * cache.head_dim), slots};
          tiling[BufferUse::kScores] = {rows, bytes_of(DataType::kFp32, positions)};
          tiling[BufferUse::kState] = {rows, bytes_of(DataType::kFp32, kSoftmaxStateCols)};
          tiling[BufferUse::kOutput] = {rows, bytes_of(DataType::kFp32, cache.head_dim)};
          offer(tiling);
        }
      }
    }
  }
}

Cost cost_of(const Attention& op, const Tiling& tiling, const TilingContext& context, Pass pass) {
  const Graph& graph = context.graph;
  const double windowed =
      static_cast<double>(graph.windows.windowed_layers(graph.layers)) / graph.layers;
  const Cost full = layer_cost(op, tiling, context, pass, 0);
  if (windowed == 0) return full;
  const Cost local = layer_cost(op, tiling, context, pass, graph.windows.positions);
  return {full.time_ns + windowed * (local.time_ns - full.time_ns),
          full.dram_ns + windowed * (local.dram_ns - full.dram_ns)};
}

}  // namespace vp_npu

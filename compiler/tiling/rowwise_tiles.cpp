// Operators that take each tile through the vector unit once.
#include <algorithm>

#include "compiler/tiling/operator_tiles.hpp"

namespace vp_npu {
namespace {

// One tile each for the load, the vector unit and the store.
constexpr std::int64_t kMostSlots = 3;

template <class SizeBuffers>
void offer_grid(std::int64_t total_rows, const std::vector<std::int64_t>& widths,
                const Offer& offer, const SizeBuffers& size_buffers) {
  for (const std::int64_t rows : tile_sizes(total_rows)) {
    for (const std::int64_t cols : widths) {
      for (std::int64_t slots = 1; slots <= kMostSlots; ++slots) {
        Tiling tiling{rows, cols, 1, slots};
        size_buffers(tiling);
        offer(tiling);
      }
    }
  }
}

std::int64_t in_flight(const Tiling& tiling, const TilingContext& context, bool stores) {
  return stores && context.dma.stores_block_loads() ? 1 : tiling.slots;
}

}  // namespace

void offer_tilings(const Rowwise& op, const TilingContext& context, Pass pass, const Offer& offer) {
  const auto widths = tile_sizes(op.out.cols / op.unit_cols, ceil_div(kAlignment, op.unit_cols));
  offer_grid(pass.tokens, widths, offer, [&](Tiling& tiling) {
    for (const auto& [use, view] :
         {std::pair{BufferUse::kInput, op.a}, std::pair{BufferUse::kSecondInput, op.b},
          std::pair{BufferUse::kThirdInput, op.c}, std::pair{BufferUse::kOutput, op.out}}) {
      if (!context.staged(view)) continue;
      tiling[use] = {view.kind == View::Kind::kBroadcast ? 1 : tiling.rows,
                     view.bytes(std::min(view.cols, tiling.cols * op.unit_cols)), tiling.slots};
    }
  });
}

Cost cost_of(const Rowwise& op, const Tiling& tiling, const TilingContext& context, Pass pass) {
  const bool stores = context.staged(op.out);
  Tally tally(context.costs);
  std::int64_t tiles = 0;
  for_each_size(pass.tokens, tiling.rows, [&](auto rows, auto heights) {
    for_each_size(op.out.cols, tiling.cols * op.unit_cols, [&](auto cols, auto widths) {
      const std::int64_t count = heights * widths;
      tiles += count;
      for (const View& input : {op.a, op.b, op.c}) {
        if (!context.staged(input)) continue;
        tally.transfer(context.dma.load(stores), Direction::kRead,
                       context.tile_shape(input, rows, std::min(cols, input.cols)), count);
      }
      tally.vector(op.opcode,
                   {rows, cols, op.out.format.operand(), op.a.format.operand(),
                    op.b.format.operand(), op.c.format.operand(), op.unit_cols},
                   count);
      if (stores)
        tally.transfer(context.dma.store(), Direction::kWrite,
                       context.tile_shape(op.out, rows, cols), count);
    });
  });
  return tally.pipeline_cost(tiles, in_flight(tiling, context, stores));
}

void offer_tilings(const Embedding& op, const TilingContext& context, Pass pass,
                   const Offer& offer) {
  const MatrixLayout& layout = context.weights.constants[op.table].layout;
  offer_grid(pass.tokens, {op.out.cols}, offer, [&](Tiling& tiling) {
    tiling[BufferUse::kTokenIds] = {tiling.rows, bytes_of(DataType::kInt32)};
    tiling[BufferUse::kInput] = {tiling.rows, layout.row_bytes(), tiling.slots};
    if (layout.has_row_scales)
      tiling[BufferUse::kScales] = {tiling.rows, bytes_of(kScaleType), tiling.slots};
    if (context.staged(op.out))
      tiling[BufferUse::kOutput] = {tiling.rows, op.out.bytes(op.out.cols), tiling.slots};
  });
}

Cost cost_of(const Embedding& op, const Tiling& tiling, const TilingContext& context, Pass pass) {
  const MatrixLayout& layout = context.weights.constants[op.table].layout;
  const DataType stored = context.graph.constants[op.table].format.stored;
  const bool stores = context.staged(op.out);
  const QueueId loader = context.dma.load(stores);
  Tally tally(context.costs);
  for_each_size(pass.tokens, tiling.rows, [&](auto rows, auto count) {
    tally.transfer(loader, Direction::kRead, {bytes_of(DataType::kInt32, rows)}, count);
    if (layout.has_row_scales)
      tally.transfer(loader, Direction::kRead, {bytes_of(kScaleType, rows)}, count);
    for (const Panels& panels : layout.panels) {
      tally.transfer(loader, Direction::kRead,
                     {panels.row_bytes, panels.count, panels.pitch, rows, panels.row_bytes}, count);
      tally.vector(Opcode::kConvert,
                   {rows, panels.count * panels.cols, op.out.format.operand(), typed(stored)},
                   count);
    }
    if (stores)
      tally.transfer(context.dma.store(), Direction::kWrite,
                     context.tile_shape(op.out, rows, op.out.cols), count);
  });
  return tally.pipeline_cost(ceil_div(pass.tokens, tiling.rows),
                             in_flight(tiling, context, stores));
}

void offer_tilings(const Sampling& op, const TilingContext& /*context*/, Pass /*pass*/,
                   const Offer& offer) {
  offer_grid(1, tile_sizes(op.logits.cols, kAlignment), offer, [&](Tiling& tiling) {
    tiling[BufferUse::kInput] = {1, op.logits.bytes(tiling.cols), tiling.slots};
    tiling[BufferUse::kState] = {1, bytes_of(DataType::kFp32)};
    tiling[BufferUse::kScores] = {1, bytes_of(DataType::kFp32, op.rule.candidates)};
    tiling[BufferUse::kOutput] = {1, bytes_of(DataType::kInt32, op.rule.candidates)};
    tiling[BufferUse::kTokenIds] = {1, bytes_of(DataType::kInt32)};
  });
}

Cost cost_of(const Sampling& op, const Tiling& tiling, const TilingContext& context,
             Pass /*pass*/) {
  const QueueId queue = context.dma.store();
  const SamplingRule& rule = op.rule;
  const Operand fp32 = typed(DataType::kFp32);
  const Operand ids = typed(DataType::kInt32);
  const Opcode first_pass = rule.candidates != 0 ? Opcode::kTopK
                            : rule.is_greedy()   ? Opcode::kArgmax
                                                 : Opcode::kSample;
  Tally tally(context.costs);
  for_each_size(op.logits.cols, tiling.cols, [&](auto cols, auto count) {
    tally.transfer(queue, Direction::kRead, context.tile_shape(op.logits, 1, cols), count);
    tally.vector(first_pass, {1, cols, ids, fp32, fp32, {}, rule.candidates}, count);
    if (rule.nucleus_of_all) tally.vector(Opcode::kLogSumExp, {1, cols, fp32, fp32}, count);
  });
  if (rule.candidates != 0) {
    tally.vector(Opcode::kNucleus, {1, rule.candidates, fp32, fp32}, 1);
    tally.vector(Opcode::kSample, {1, rule.candidates, ids, fp32, fp32, ids}, 1);
  }
  tally.transfer(queue, Direction::kWrite, {bytes_of(DataType::kInt32)}, 1);
  return tally.pipeline_cost(ceil_div(op.logits.cols, tiling.cols), tiling.slots);
}

}  // namespace vp_npu

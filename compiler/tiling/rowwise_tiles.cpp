// Operators that take each tile through the vector unit once. The cores divide their tokens.
#include <algorithm>

#include "compiler/tiling/row_grid.hpp"

namespace vp_npu {

void offer_tilings(const Rowwise& op, const Offering& to) {
  const TilingContext& context = to.context;
  const bool by_sequence = context.is_by_sequence(op.out) || context.is_by_sequence(op.b);
  const auto widths = tile_sizes(op.out.cols / op.unit_cols, ceil_div(kAlignment, op.unit_cols));
  offer_grid(to, to.pass.tokens, by_sequence ? 1 : to.pass.tokens, widths, [&](Tiling& tiling) {
    for (const auto& [use, view] :
         {std::pair{BufferUse::kInput, op.a}, std::pair{BufferUse::kSecondInput, op.b},
          std::pair{BufferUse::kThirdInput, op.c}, std::pair{BufferUse::kOutput, op.out}}) {
      if (!context.staged(view)) continue;
      tiling[use] = {view.is_one_row() ? 1 : tiling.rows,
                     view.bytes(std::min(view.cols, tiling.cols * op.unit_cols)), tiling.slots};
    }
  });
}

Cost cost_of(const Rowwise& op, const Tiling& tiling, const TilingContext& context, Pass pass) {
  const bool stores = context.delivers(op.out);
  const std::int64_t width = tiling.cols * op.unit_cols;
  Tally tally(context.costs, context.mac_cols);
  const std::int64_t heights = for_each_height(pass, tiling, [&](std::int64_t rows, Times times) {
    for_each_size(op.out.cols, width, [&](auto cols, auto widths) {
      const Times tiles{times.count * widths, times.cores};
      for (const View& input : {op.a, op.b, op.c}) {
        if (!context.staged(input)) continue;
        context.fetch(tally, context.dma.load(stores), input, rows, std::min(cols, input.cols),
                      tiles);
      }
      Vector command = command_of(op, rows, cols);
      command.out = op.out.format.operand();
      command.a = op.a.format.operand();
      command.b = op.b.format.operand();
      command.c = op.c.format.operand();
      tally.vector(op.opcode, command, tiles.count);
      context.deliver(tally, op.out, rows, cols, tiles);
    });
  });
  return tally.pipeline_cost(heights * ceil_div(op.out.cols, width),
                             in_flight(tiling, context, stores));
}

void offer_tilings(const Embedding& op, const Offering& to) {
  const MatrixLayout& layout = to.context.weights.constants[op.table].layout;
  offer_grid(to, to.pass.tokens, to.pass.tokens, {op.out.cols}, [&](Tiling& tiling) {
    tiling[BufferUse::kTokenIds] = {tiling.rows, bytes_of(DataType::kInt32)};
    tiling[BufferUse::kInput] = {tiling.rows, layout.row_bytes(), tiling.slots};
    if (layout.has_row_scales)
      tiling[BufferUse::kScales] = {tiling.rows, bytes_of(kScaleType), tiling.slots};
    if (to.context.staged(op.out))
      tiling[BufferUse::kOutput] = {tiling.rows, op.out.bytes(op.out.cols), tiling.slots};
  });
}

Cost cost_of(const Embedding& op, const Tiling& tiling, const TilingContext& context, Pass pass) {
  const MatrixLayout& layout = context.weights.constants[op.table].layout;
  const DataType stored = context.graph.constants[op.table].format.stored;
  const bool stores = context.delivers(op.out);
  const QueueId loader = context.dma.load(stores);
  Tally tally(context.costs, context.mac_cols);
  const std::int64_t heights = for_each_height(pass, tiling, [&](std::int64_t rows, Times tiles) {
    tally.transfer(loader, Direction::kRead, {bytes_of(DataType::kInt32, rows)}, tiles);
    if (layout.has_row_scales)
      tally.transfer(loader, Direction::kRead, {bytes_of(kScaleType, rows)}, tiles);
    for (const Panels& panels : layout.panels) {
      tally.transfer(loader, Direction::kRead,
                     {panels.row_bytes, panels.count, panels.pitch, rows, panels.row_bytes}, tiles);
      tally.vector(Opcode::kConvert,
                   {rows, panels.count * panels.cols, op.out.format.operand(), typed(stored)},
                   tiles.count);
    }
    context.deliver(tally, op.out, rows, op.out.cols, tiles);
  });
  return tally.pipeline_cost(heights, in_flight(tiling, context, stores));
}

void offer_tilings(const Sampling& op, const Offering& to) {
  const std::int64_t candidates = op.rule.most_candidates(op.logits.cols);
  offer_grid(to, 1, 1, tile_sizes(op.logits.cols, kAlignment), [&](Tiling& tiling) {
    tiling[BufferUse::kInput] = {1, op.logits.bytes(tiling.cols), tiling.slots};
    tiling[BufferUse::kSecondInput] = {1, op.allowed.bytes(tiling.cols), tiling.slots};
    if (op.token_ids.exists())
      tiling[BufferUse::kThirdInput] = {1, op.token_ids.bytes(1 + op.rule.candidates)};
    tiling[BufferUse::kState] = {1, bytes_of(DataType::kFp32)};
    tiling[BufferUse::kScores] = {1, bytes_of(DataType::kFp32, candidates)};
    tiling[BufferUse::kOutput] = {1, bytes_of(DataType::kInt32, candidates)};
    tiling[BufferUse::kTokenIds] = {1, bytes_of(DataType::kInt32)};
  });
}

Cost cost_of(const Sampling& op, const Tiling& tiling, const TilingContext& context, Pass pass) {
  const QueueId queue = context.dma.store();
  const SamplingRule& rule = op.rule;
  const auto draws = static_cast<double>(pass.tokens);
  const bool ranks = context.graph.beams > 1;
  const Operand fp32 = typed(DataType::kFp32);
  const Operand ids = typed(DataType::kInt32);
  const Opcode first_pass = rule.candidates != 0 ? Opcode::kTopK
                            : rule.is_greedy()   ? Opcode::kArgmax
                                                 : Opcode::kSample;
  Tally tally(context.costs, context.mac_cols);
  for_each_size(op.logits.cols, tiling.cols, [&](auto cols, auto count) {
    tally.transfer(queue, Direction::kRead, context.tile_shape(op.logits, 1, cols),
                   {draws * count});
    tally.vector(first_pass, {1, cols, ids, fp32, fp32, {}, rule.candidates}, draws * count);
    if (rule.nucleus_of_all || ranks)
      tally.vector(Opcode::kLogSumExp, {1, cols, fp32, fp32}, draws * count);
    if (!op.allowed.exists()) return;
    tally.transfer(queue, Direction::kRead, {op.allowed.bytes(cols)}, {draws * count});
    tally.vector(Opcode::kMask, {1, cols, fp32, fp32, op.allowed.format.operand()}, draws * count);
  });
  if (rule.candidates != 0 && !ranks) {
    tally.vector(Opcode::kNucleus, {1, rule.candidates, fp32, fp32}, draws);
    tally.vector(Opcode::kSample, {1, rule.candidates, ids, fp32, fp32, ids}, draws);
  }
  tally.transfer(queue, Direction::kWrite, {bytes_of(DataType::kInt32)}, {draws});
  return tally.pipeline_cost(ceil_div(op.logits.cols, tiling.cols), tiling.slots);
}

}  // namespace vp_npu

// Routing tokens to experts, and mixing what those return. A tile is some tokens with all their
// choices.
#include "compiler/tiling/row_grid.hpp"
#include "models/arch/isa/vector_operands.hpp"

namespace vp_npu {
namespace {

// What the first core's sequencer does to sort the choices: see expert_schedule.cpp.
constexpr double kAccessesPerChoice = 9;
constexpr double kInstructionsPerChoice = 28;
constexpr double kAccessesPerExpert = 3;

double sorting_ns(double choices, double experts, const CostModel& costs) {
  const double access_ns =
      costs.dram_latency_ns + costs.interconnect_latency_cycles * costs.cycle_ns;
  return (choices * kAccessesPerChoice + experts * kAccessesPerExpert) * access_ns +
         choices * kInstructionsPerChoice * costs.issue_cycles * costs.cycle_ns;
}

}  // namespace

void offer_tilings(const Routing& op, const Offering& to) {
  offer_grid(to, to.pass.tokens, to.pass.tokens, {op.scores.cols}, [&](Tiling& tiling) {
    if (to.context.staged(op.scores))
      tiling[BufferUse::kInput] = {tiling.rows, op.scores.bytes(tiling.cols), tiling.slots};
    if (!op.normalises) tiling[BufferUse::kScores] = {tiling.rows, op.scores.bytes(tiling.cols)};
    tiling[BufferUse::kState] = {tiling.rows, bytes_of(DataType::kFp32, kSoftmaxStateCols)};
    tiling[BufferUse::kOutput] = {tiling.rows, op.weights.bytes(op.weights.cols), tiling.slots};
    tiling[BufferUse::kTokenIds] = {tiling.rows, op.places.bytes(op.places.cols), tiling.slots};
  });
}

Cost cost_of(const Routing& op, const Tiling& tiling, const TilingContext& context, Pass pass) {
  const Operand fp32 = typed(DataType::kFp32);
  const std::int64_t chosen = op.weights.cols;
  Tally tally(context.costs, context.mac_cols);
  const std::int64_t heights = for_each_height(pass, tiling, [&](std::int64_t rows, Times tiles) {
    if (context.staged(op.scores))
      context.fetch(tally, context.dma.load(true), op.scores, rows, tiling.cols, tiles);
    tally.vector(Opcode::kTopK,
                 {rows, tiling.cols, typed(DataType::kInt32), fp32, fp32, {}, chosen}, tiles.count);
    tally.vector(Opcode::kSoftmaxStep,
                 {rows, op.normalises ? chosen : tiling.cols, fp32, fp32, fp32}, tiles.count);
    tally.vector(Opcode::kSoftmaxEnd, {rows, chosen, fp32, fp32, fp32}, tiles.count);
    for (const View& list : {op.weights, op.places})
      context.deliver(tally, list, rows, chosen, tiles);
  });
  Cost cost = tally.pipeline_cost(heights, in_flight(tiling, context, true));
  const double sort_ns = sorting_ns(static_cast<double>(pass.tokens * chosen),
                                    static_cast<double>(op.scores.cols), context.costs);
  cost.time_ns += sort_ns;
  cost.least_ns += sort_ns;
  return cost;
}

void offer_tilings(const Mixture& op, const Offering& to) {
  const std::int64_t chosen = op.places.cols;
  offer_grid(
      to, to.pass.tokens, to.pass.tokens, tile_sizes(op.out.cols, kAlignment), [&](Tiling& tiling) {
        tiling[BufferUse::kTokenIds] = {tiling.rows, op.places.bytes(chosen)};
        tiling[BufferUse::kScales] = {tiling.rows, op.weights.bytes(chosen), tiling.slots};
        tiling[BufferUse::kInput] = {tiling.rows * chosen, op.in.bytes(tiling.cols), tiling.slots};
        tiling[BufferUse::kSums] = {tiling.rows, bytes_of(DataType::kFp32, tiling.cols)};
        if (to.context.staged(op.out))
          tiling[BufferUse::kOutput] = {tiling.rows, op.out.bytes(tiling.cols), tiling.slots};
      });
}

Cost cost_of(const Mixture& op, const Tiling& tiling, const TilingContext& context, Pass pass) {
  const std::int64_t chosen = op.places.cols;
  const Operand sums = typed(DataType::kFp32);
  const bool stores = context.delivers(op.out);
  const QueueId loader = context.dma.load(stores);
  Tally tally(context.costs, context.mac_cols);
  const std::int64_t heights = for_each_height(pass, tiling, [&](std::int64_t rows, Times times) {
    for_each_size(op.out.cols, tiling.cols, [&](auto cols, auto widths) {
      const Times tiles{times.count * widths, times.cores};
      for (const View& list : {op.places, op.weights})
        context.fetch(tally, loader, list, rows, chosen, tiles);
      context.fetch(tally, loader, op.in, rows * chosen, cols, tiles);
      tally.vector(Opcode::kAdd, {rows, cols, sums, op.in.format.operand(), sums},
                   tiles.count * chosen);
      tally.vector(Opcode::kConvert, {rows, cols, op.out.format.operand(), sums}, tiles.count);
      context.deliver(tally, op.out, rows, cols, tiles);
    });
  });
  return tally.pipeline_cost(heights * ceil_div(op.out.cols, tiling.cols),
                             in_flight(tiling, context, stores));
}

}  // namespace vp_npu

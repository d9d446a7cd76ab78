// A tile is whole rows, which the vector unit takes as one. They all pass the first core twice.
#include <algorithm>

#include "compiler/tiling/operator_tiles.hpp"

namespace vp_npu {
namespace {

constexpr std::int64_t kMostSlots = 3;

}  // namespace

void offer_tilings(const RangeLimit& op, const Offering& to) {
  for (const std::int64_t rows : tile_sizes(std::min(to.pass.tokens, kLargestTile / op.in.cols))) {
    for (std::int64_t slots = 1; slots <= kMostSlots; ++slots) {
      Tiling tiling{rows, op.in.cols, 1, slots};
      tiling[BufferUse::kInput] = {rows, op.in.bytes(op.in.cols), slots};
      tiling[BufferUse::kOutput] = {rows, op.out.bytes(op.out.cols), slots};
      tiling[BufferUse::kState] = {1, bytes_of(DataType::kFp32)};
      tiling[BufferUse::kTokenIds] = {1, bytes_of(DataType::kInt32)};
      to.offer(tiling);
    }
  }
}

Cost cost_of(const RangeLimit& op, const Tiling& tiling, const TilingContext& context, Pass pass) {
  const Operand in = op.in.format.operand();
  Tally tally(context.costs, context.mac_cols);
  for_each_size(pass.tokens, tiling.rows, [&](std::int64_t rows, std::int64_t count) {
    const auto tiles = static_cast<double>(count);
    const std::int64_t elements = rows * tiling.cols;
    tally.transfer(context.dma.load(true), Direction::kRead, {op.in.bytes(elements)}, {2 * tiles});
    tally.vector(Opcode::kArgmax, {1, elements, typed(DataType::kInt32), in, in}, tiles);
    tally.vector(Opcode::kClamp, {1, elements, in, in, in}, tiles);
    tally.vector(Opcode::kConvert, {1, elements, op.out.format.operand(), in}, tiles);
    context.deliver(tally, op.out, rows, tiling.cols, {tiles});
  });
  return tally.pipeline_cost(2 * ceil_div(pass.tokens, tiling.rows), tiling.slots);
}

}  // namespace vp_npu

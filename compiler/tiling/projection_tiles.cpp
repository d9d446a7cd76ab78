#include <algorithm>

#include "compiler/tiling/operator_tiles.hpp"

namespace vp_npu {
namespace {

void size_buffers(const Projection& op, const TilingContext& context, Tiling& tiling) {
  const MatrixLayout& layout = context.weights.constants[op.weights].layout;
  const Panels& widest = layout.panels.front();
  tiling.stream_bytes =
      tiling.cols *
      (tiling.reuse == Reuse::kWeights ? layout.row_bytes() : tiling.depth * widest.row_bytes);
  tiling[BufferUse::kOutput] = {tiling.rows, bytes_of(DataType::kFp32, tiling.cols), tiling.slots};
  if (layout.has_row_scales) tiling[BufferUse::kScales] = {1, bytes_of(kScaleType, tiling.cols), 2};
  if (tiling.reuse == Reuse::kInput) {
    tiling[BufferUse::kInput] = {tiling.rows, op.in.bytes(op.in.cols), tiling.slots};
  } else if (context.staged(op.in)) {
    tiling[BufferUse::kInput] = {tiling.rows, op.in.bytes(tiling.depth * widest.cols), 2};
  }
}

}  // namespace

void offer_tilings(const Projection& op, const TilingContext& context, Pass pass,
                   const Offer& offer) {
  const auto depths = tile_sizes(context.weights.constants[op.weights].layout.panels.front().count);
  const auto widths = tile_sizes(op.out.cols, context.mac_cols);
  for (const std::int64_t rows : tile_sizes(pass.tokens)) {
    for (const std::int64_t cols : widths) {
      for (const Reuse reuse : {Reuse::kNone, Reuse::kInput, Reuse::kWeights}) {
        if (reuse == Reuse::kInput && !context.staged(op.in)) continue;
        if (reuse == Reuse::kWeights && rows == pass.tokens) continue;
        for (const std::int64_t depth : depths) {
          for (const std::int64_t slots : {1, 2}) {
            Tiling tiling{rows, cols, depth, slots, reuse};
            size_buffers(op, context, tiling);
            offer(tiling);
          }
        }
      }
    }
  }
}

Cost cost_of(const Projection& op, const Tiling& tiling, const TilingContext& context, Pass pass) {
  const MatrixLayout& layout = context.weights.constants[op.weights].layout;
  const WeightFormat& format = context.graph.constants[op.weights].format;
  const bool stores = context.staged(op.out);
  const QueueId loader = context.dma.load(stores);
  const std::int64_t row_tiles = ceil_div(pass.tokens, tiling.rows);
  const std::int64_t col_tiles = ceil_div(op.out.cols, tiling.cols);

  Tally tally(context.costs);
  double weights_ns = 0;
  double input_ns = 0;
  double mac_ns = 0;
  double finish_ns = 0;
  std::int64_t depth_tiles = 0;
  const auto load_input = [&](std::int64_t rows, std::int64_t cols, std::int64_t count) {
    input_ns +=
        tally.transfer(loader, Direction::kRead, context.tile_shape(op.in, rows, cols), count);
  };

  Matmul matmul{0,
                0,
                0,
                typed(DataType::kFp32),
                op.in.format.operand(),
                typed(format.stored),
                1,
                1,
                static_cast<std::int64_t>(format.unpacked)};
  for (const Panels& panels : layout.panels) {
    const bool keeps_weights = tiling.reuse == Reuse::kWeights;
    for_each_size(
        panels.count, keeps_weights ? panels.count : tiling.depth, [&](auto depth, auto depths) {
          for_each_size(op.out.cols, tiling.cols, [&](auto cols, auto widths) {
            weights_ns += tally.stream(context.dma, {cols * panels.row_bytes, depth, panels.pitch},
                                       depths * widths * (keeps_weights ? 1 : row_tiles));
          });
        });
    for_each_size(panels.count, tiling.depth, [&](auto depth, auto depths) {
      depth_tiles += depths;
      matmul.k = depth * panels.cols;
      for_each_size(pass.tokens, tiling.rows, [&](auto rows, auto heights) {
        if (context.staged(op.in) && tiling.reuse != Reuse::kInput)
          load_input(rows, matmul.k, depths * heights * col_tiles);
        matmul.m = rows;
        for_each_size(op.out.cols, tiling.cols, [&](auto cols, auto widths) {
          matmul.n = cols;
          mac_ns += tally.matmul(matmul, depths * heights * widths);
        });
      });
    });
  }

  Vector finish{0, 0, op.out.format.operand(), typed(DataType::kFp32), typed(kScaleType)};
  for_each_size(pass.tokens, tiling.rows, [&](auto rows, auto heights) {
    if (tiling.reuse == Reuse::kInput) load_input(rows, op.in.cols, heights);
    for_each_size(op.out.cols, tiling.cols, [&](auto cols, auto widths) {
      const std::int64_t count = heights * widths;
      finish.rows = rows;
      finish.cols = cols;
      finish_ns +=
          tally.vector(layout.has_row_scales ? Opcode::kMul : Opcode::kConvert, finish, count);
      if (layout.has_row_scales)
        tally.transfer(loader, Direction::kRead, {bytes_of(kScaleType, cols)}, count);
      if (stores) {
        finish_ns += tally.transfer(context.dma.store(), Direction::kWrite,
                                    context.tile_shape(op.out, rows, cols), count);
      }
    });
  });

  // The array idles through whatever has no second buffer.
  const std::int64_t output_tiles = row_tiles * col_tiles;
  const std::int64_t steps = output_tiles * depth_tiles;
  const bool finish_stalls = tiling.slots == 1 || (stores && context.dma.stores_block_loads());
  const bool input_stalls = tiling.slots == 1 && tiling.reuse == Reuse::kInput;
  const double serial_ns = mac_ns + (finish_stalls ? finish_ns : 0) + (input_stalls ? input_ns : 0);
  const double first_load_ns = weights_ns / (tiling.reuse == Reuse::kWeights ? col_tiles : steps) +
                               input_ns / (tiling.reuse == Reuse::kInput ? row_tiles : steps);
  // A compute-bound operator waits for its first tiles, a memory-bound one for its last results.
  const double ramp_ns = serial_ns >= tally.busiest_ns() ? first_load_ns : mac_ns / steps;
  return tally.cost(serial_ns, ramp_ns + finish_ns / output_tiles);
}

}  // namespace vp_npu

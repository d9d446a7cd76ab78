// smart_mask's operators that only move bytes. Each keeps to one DMA engine, whose order is all the
// synchronisation that it needs.
#include "compiler/memory/smart_mask_layout.hpp"
#include "compiler/schedule/operator_schedules.hpp"
#include "compiler/tiling/sharing.hpp"
#include "firmware/parameter_block.h"

namespace vp_npu {
namespace {

QueueId join_engine(OperatorScope& scope) {
  scope.join({scope.dma.store()});
  return scope.dma.store();
}

// Opens the columns that a token sees, in its row of a tile of the mask.
void open_columns(const MaskWrite& op, OperatorScope& scope, const Expr& row, const Span& cols,
                  const Expr& address) {
  Program& program = scope.program;
  const Phase& phase = scope.plan.phase;
  const Expr position = scope.place_of(row).position + row;
  const Expr in_chunk = phase.decodes() ? 0 : row;
  const auto open = [&](std::int64_t part, const Expr& own, const Expr& end) {
    program.scope([&] {
      const Expr oldest = op.window == 0 ? 0 : program.max(0, own + 1 - op.window);
      const Expr first = program.max(0, oldest + part - cols.first);
      const Expr count = program.max(0, program.min(end + part - cols.first, cols.count) - first);
      TransferOf<Expr> fill{count * op.out.bytes(1), 1, 1, {}, {address + first * op.out.bytes(1)}};
      fill.pattern = kAttend;
      program.transfer(Opcode::kFill, scope.dma.store(), fill);
    });
  };
  open(0, position, position - in_chunk);
  open(op.out.cols - phase.pass_tokens, in_chunk, in_chunk + 1);
}

class AppendSchedule {
 public:
  AppendSchedule(const CacheAppend& op, const Tiling& tiling, OperatorScope& scope)
      : op_(op),
        tiling_(tiling),
        scope_(scope),
        program_(scope.program),
        cache_(scope.target.graph.cache),
        layout_(cache_, scope.plan.phase.pass_tokens),
        rows_(tiling[BufferUse::kInput]),
        queue_(join_engine(scope)) {}

  void emit() {
    const Range own = part_of(cache_.heads, scope_.shares(), scope_.share());
    program_.loop(scope_.sequences.count(), [&](const Expr& sequence) {
      const Place place = scope_.place_of(sequence);
      const Expr position = place.position + sequence;
      const Expr layer = place.kv_cache + scope_.pass.layer * layout_.layer_stride;
      // The token in the context's last slot has no place in the cache, and no later one needs it.
      const Expr count = program_.min(scope_.real_tokens({0, scope_.plan.phase.pass_tokens}),
                                      layout_.positions - position);
      program_.tiles(own.count, tiling_.depth, [&](const Span& some) {
        const Span heads{some.first + own.first, some.count};
        const Expr head = layer + heads.first * layout_.head_stride;
        program_.tiles(count, tiling_.rows, [&](const Span& tokens) {
          const Tile tile{{tokens.first + sequence, tokens.count}, heads, cache_.head_dim};
          append_keys(tile, head, position + tokens.first);
          append_values(tile, head + layout_.values_offset, position + tokens.first);
        });
      });
    });
  }

 private:
  // Keys are transposed on the chip, so that DRAM is not asked for a burst for each element.
  void append_keys(const Tile& tile, const Expr& head, const Expr& position) {
    const std::int64_t element = layout_.element_bytes;
    TileAccess(scope_, op_.keys, rows_).load(queue_, tile);
    const Expr elements = slot_address(rows_) + layout_.scale_bytes;
    EndpointOf<Expr> transposed{elements, element, layout_.position_stride};
    if (tiling_.rows > 1) {
      const Buffer& columns = tiling_[BufferUse::kOutput];
      const std::int64_t head_bytes = cache_.head_dim * columns.pitch;
      transposed = {slot_address(columns), columns.pitch, head_bytes};
      program_.loop(tile.units.count, [&](const Expr& index) {
        program_.transfer(Opcode::kCopy, queue_,
                          {element,
                           cache_.head_dim,
                           tile.rows.count,
                           {elements + index * layout_.position_stride, element, rows_.pitch},
                           {transposed.address + index * head_bytes, columns.pitch, element}});
      });
    }
    program_.transfer(Opcode::kStore, queue_,
                      {tile.rows.count * element,
                       cache_.head_dim,
                       tile.units.count,
                       transposed,
                       {head + position * element, layout_.key_pitch, layout_.head_stride}});
    store_part(tile, 0, layout_.scale_bytes, head + layout_.scales_offset, position);
  }

  void append_values(const Tile& tile, const Expr& head, const Expr& position) {
    TileAccess(scope_, op_.values, rows_).load(queue_, tile);
    store_part(tile, layout_.scale_bytes, layout_.value_pitch, head, position);
    store_part(tile, 0, layout_.scale_bytes, head + layout_.scales_offset, position);
  }

  // Those bytes of each token's row of each head go to an array by position.
  void store_part(const Tile& tile, std::int64_t first, std::int64_t bytes, const Expr& array,
                  const Expr& position) {
    if (bytes == 0) return;
    program_.transfer(Opcode::kStore, queue_,
                      {bytes,
                       tile.rows.count,
                       tile.units.count,
                       {slot_address(rows_) + first, rows_.pitch, layout_.position_stride},
                       {array + position * bytes, bytes, layout_.head_stride}});
  }

  const CacheAppend& op_;
  const Tiling& tiling_;
  OperatorScope& scope_;
  Program& program_;
  const CacheShape& cache_;
  SmartMaskLayout layout_;
  const Buffer& rows_;
  QueueId queue_;
};

// Rows that spread out move last first, so that no tile lands on one that has yet to move.
void move_keys(const Expr& head, const Tiling& tiling, OperatorScope& scope) {
  Program& program = scope.program;
  const CacheShape& cache = scope.target.graph.cache;
  const bool widens = scope.plan.phase.decodes();
  const SmartMaskLayout narrow(cache, cache.chunk_tokens);
  const SmartMaskLayout wide(cache, 1);
  const Buffer& buffer = tiling[BufferUse::kOutput];
  const EndpointOf<Expr> on_chip{slot_address(buffer), buffer.pitch};
  const auto first_of = [&](const Span& span, std::int64_t total) {
    return widens ? total - span.first - span.count : span.first;
  };
  program.tiles(cache.head_dim, tiling.rows, [&](const Span& rows) {
    program.tiles(narrow.positions, tiling.cols, [&](const Span& cols) {
      const auto in = [&](const SmartMaskLayout& layout) {
        return EndpointOf<Expr>{head + first_of(rows, cache.head_dim) * layout.key_pitch +
                                    first_of(cols, narrow.positions) * layout.element_bytes,
                                layout.key_pitch};
      };
      const Expr run_bytes = cols.count * narrow.element_bytes;
      program.transfer(Opcode::kLoad, scope.dma.store(),
                       {run_bytes, rows.count, 1, in(widens ? narrow : wide), on_chip});
      program.transfer(Opcode::kStore, scope.dma.store(),
                       {run_bytes, rows.count, 1, on_chip, in(widens ? wide : narrow)});
    });
  });
}

// The pitch is recorded with the keys, because the host rewrites a sequence's record for each turn.
void rearrange_head(const Expr& head, const Expr& position, const Tiling& tiling,
                    OperatorScope& scope) {
  Program& program = scope.program;
  const bool widens = scope.plan.phase.decodes();
  const Expr word = head + SmartMaskLayout(scope.target.graph.cache, 1).widened_offset;
  const Expr widened = program.min(program.load(word, kWordBytes), 1);
  program.loop(widens ? 1 - widened : widened, [&](const Expr& /*once*/) {
    program.loop(program.min(position, 1),
                 [&](const Expr& /*unless_empty*/) { move_keys(head, tiling, scope); });
    program.store(word, widens ? 1 : 0, kWordBytes);
  });
}

}  // namespace

void schedule(const MaskWrite& op, const Tiling& tiling, OperatorScope& scope) {
  Program& program = scope.program;
  const QueueId queue = join_engine(scope);
  const Buffer& buffer = tiling[BufferUse::kOutput];
  scope.each_rows(scope.pass.tokens, [&](const Span& rows, const Span& /*all*/) {
    program.tiles(op.out.cols, tiling.cols, [&](const Span& cols) {
      program.transfer(
          Opcode::kFill, queue,
          {cols.count * op.out.bytes(1), rows.count, 1, {}, {slot_address(buffer), buffer.pitch}});
      program.loop(rows.count, [&](const Expr& row) {
        open_columns(op, scope, rows.first + row, cols, slot_address(buffer) + row * buffer.pitch);
      });
      TileAccess(scope, op.out, buffer).store(queue, {rows, cols});
    });
  });
}

void schedule(const CacheAppend& op, const Tiling& tiling, OperatorScope& scope) {
  AppendSchedule(op, tiling, scope).emit();
}

void schedule(const KeyRearrangement& /*op*/, const Tiling& tiling, OperatorScope& scope) {
  join_engine(scope);
  Program& program = scope.program;
  const Graph& graph = scope.target.graph;
  const CacheLayout layout(graph.cache);
  const Range own = part_of(graph.cache.heads, scope.shares(), scope.share());
  program.loop(scope.sequences.count(), [&](const Expr& sequence) {
    const Expr cache = scope.sequences.load(sequence, VP_NPU_SEQUENCE_KV_CACHE, kAddressBytes);
    const Expr position = scope.sequences.load(sequence, VP_NPU_SEQUENCE_POSITION);
    for (const LayerRun& run : graph.layer_runs) {
      program.loop(run.count, [&](const Expr& layer) {
        program.loop(own.count, [&](const Expr& head) {
          rearrange_head(cache + (layer + run.first) * layout.layer_stride +
                             (head + own.first) * layout.head_stride,
                         position, tiling, scope);
        });
      });
    }
  });
}

}  // namespace vp_npu

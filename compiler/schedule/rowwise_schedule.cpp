// Operators that take each tile through the vector unit once.
#include "compiler/schedule/operator_schedules.hpp"

namespace vp_npu {
namespace {

// Load, vector unit, store; without the transfers that an operator does not need.
class VectorPipeline {
 public:
  VectorPipeline(OperatorScope& scope, bool loads, const TileAccess& output, std::int64_t slots)
      : loads_(loads),
        output_(output),
        loader_(scope.dma.load(output.staged())),
        storer_(scope.dma.store()) {
    Queues stages{kVectorQueue};
    if (loads) stages.insert(stages.begin(), loader_);
    if (output.staged()) stages.push_back(storer_);
    ring_ = &scope.ring(stages, slots);
  }

  template <class Load, class Compute>
  void run(const Tile& tile, const Load& load, const Compute& compute) {
    const Expr slot = ring_->acquire();
    if (loads_) {
      load(loader_, slot);
      ring_->pass_on();
    }
    compute(slot);
    ring_->pass_on();
    if (!output_.staged()) return;
    output_.store(storer_, tile, slot);
    ring_->pass_on();
  }

 private:
  bool loads_;
  const TileAccess& output_;
  QueueId loader_, storer_;
  Ring* ring_;
};

TransferOf<Expr> words(const Expr& count, const Expr& from, const Expr& to) {
  return {count * bytes_of(DataType::kInt32), 1, 1, {from}, {to}};
}

}  // namespace

void schedule(const Rowwise& op, const Tiling& tiling, OperatorScope& scope) {
  Program& program = scope.program;
  const TileAccess out(program, scope.locate(op.out), tiling[BufferUse::kOutput]);
  const TileAccess a(program, scope.locate(op.a), tiling[BufferUse::kInput]);
  const TileAccess b(program, op.b.exists() ? scope.locate(op.b) : Location{true},
                     tiling[BufferUse::kSecondInput]);
  const TileAccess c(program, op.c.exists() ? scope.locate(op.c) : Location{true},
                     tiling[BufferUse::kThirdInput]);
  VectorPipeline pipeline(scope, a.staged() || b.staged() || c.staged(), out, tiling.slots);

  program.tiles(scope.pass.tokens, tiling.rows, [&](const Span& rows) {
    program.tiles(op.out.cols / op.unit_cols, tiling.cols, [&](const Span& units) {
      const Tile tile{rows, units, op.unit_cols};
      const auto tile_of = [&](const View& view) {
        return view.cols <= op.unit_cols ? Tile{rows, {0, 1}, view.cols} : tile;
      };
      const auto load = [&](QueueId queue, const Expr& slot) {
        if (a.staged()) a.load(queue, tile, slot);
        if (b.staged()) b.load(queue, tile_of(op.b), slot);
        if (c.staged()) c.load(queue, tile_of(op.c), slot);
      };
      pipeline.run(tile, load, [&](const Expr& slot) {
        VectorOf<Expr> command{rows.count,
                               units.count * op.unit_cols,
                               out.operand(tile, slot),
                               a.operand(tile, slot),
                               b.operand(tile_of(op.b), slot),
                               c.operand(tile_of(op.c), slot)};
        if (op.opcode == Opcode::kRotary || op.opcode == Opcode::kRmsNorm)
          command.width = op.unit_cols;
        if (op.opcode == Opcode::kRotary) command.tail = op.unit_cols - op.b.cols;
        command.alpha = float_field(op.alpha);
        command.beta = float_field(op.beta);
        program.vector(op.opcode, command);
      });
    });
  });
}

void schedule(const Embedding& op, const Tiling& tiling, OperatorScope& scope) {
  Program& program = scope.program;
  const Constant& table = scope.target.graph.constants[op.table];
  const MatrixLayout& layout = scope.target.weights.constants[op.table].layout;
  const Expr base = scope.constant_address(op.table);
  const Expr ids = slot_address(tiling[BufferUse::kTokenIds]);
  const Buffer& gathered = tiling[BufferUse::kInput];
  const Buffer& scales = tiling[BufferUse::kScales];
  const TileAccess out(program, scope.locate(op.out), tiling[BufferUse::kOutput]);
  VectorPipeline pipeline(scope, true, out, tiling.slots);

  // A token's row of the narrow panel follows its rows of the whole ones.
  const auto place = [&](const Panels& panels, const Expr& slot) {
    const Panels& whole = layout.panels.front();
    return slot_address(gathered, slot) + panels.first_col / whole.cols * whole.row_bytes;
  };
  program.tiles(scope.pass.tokens, tiling.rows, [&](const Span& rows) {
    const Tile tile{rows, {0, op.out.cols}};
    const auto load = [&](QueueId queue, const Expr& slot) {
      program.transfer(
          Opcode::kLoad, queue,
          words(rows.count, scope.pass.token_ids + rows.first * bytes_of(DataType::kInt32), ids));
      for (const Panels& panels : layout.panels) {
        program.transfer(Opcode::kGather, queue,
                         {panels.row_bytes,
                          panels.count,
                          rows.count,
                          {base + panels.offset, panels.pitch, panels.row_bytes},
                          {place(panels, slot), panels.row_bytes, gathered.pitch},
                          ids,
                          table.rows});
      }
      if (!layout.has_row_scales) return;
      program.transfer(Opcode::kGather, queue,
                       {scales.pitch,
                        1,
                        rows.count,
                        {base + layout.row_scales_offset, 0, scales.pitch},
                        {slot_address(scales, slot), 0, scales.pitch},
                        ids,
                        table.rows});
    };
    pipeline.run(tile, load, [&](const Expr& slot) {
      for (const Panels& panels : layout.panels) {
        VectorOf<Expr> command{rows.count, panels.count * panels.cols, out.operand(tile, slot),
                               stored_rows(place(panels, slot), table.format, panels,
                                           gathered.pitch, panels.row_bytes)};
        command.out.address = command.out.address + op.out.bytes(panels.first_col);
        if (layout.has_row_scales) {
          command.a.scales = slot_address(scales, slot);
          command.a.scale_type = kScaleType;
          command.a.scale_pitch = scales.pitch;
        }
        if (op.scale != 1) command.alpha = float_field(op.scale);
        program.vector(Opcode::kConvert, command);
      }
    });
  });
}

}  // namespace vp_npu

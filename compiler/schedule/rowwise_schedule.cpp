// Operators that take each tile through the vector unit once.
#include "compiler/schedule/operator_schedules.hpp"
#include "compiler/schedule/vector_pipeline.hpp"

namespace vp_npu {

void schedule(const Rowwise& op, const Tiling& tiling, OperatorScope& scope) {
  Program& program = scope.program;
  const auto staged = [&](const View& view) { return !scope.locate(view).in_sram; };
  VectorPipeline pipeline(scope, staged(op.a) || staged(op.b) || staged(op.c),
                          staged(op.out) || scope.core.count > 1, tiling.slots);

  scope.each_rows(scope.pass.tokens, [&](const Span& rows, const Span& /*all*/) {
    const bool is_by_position = op.out.is_by_position() || op.b.is_by_position();
    const Place place = is_by_position ? scope.place_of(rows.first) : scope.pass.place;
    const TileAccess out(scope, op.out, tiling[BufferUse::kOutput], place);
    const TileAccess a(scope, op.a, tiling[BufferUse::kInput]);
    const TileAccess b(scope, op.b, tiling[BufferUse::kSecondInput], place);
    const TileAccess c(scope, op.c, tiling[BufferUse::kThirdInput]);
    program.tiles(op.out.cols / op.unit_cols, tiling.cols, [&](const Span& units) {
      const Tile tile{rows, units, op.unit_cols};
      const auto load = [&](QueueId queue, const Expr& slot) {
        if (a.staged()) a.load(queue, tile, slot);
        if (b.staged()) b.load(queue, operand_tile(op, op.b, tile), slot);
        if (c.staged()) c.load(queue, operand_tile(op, op.c, tile), slot);
      };
      pipeline.run(tile, out, load, [&](const Expr& slot) {
        VectorOf<Expr> command = command_of(op, rows.count, units.count * op.unit_cols);
        command.out = out.operand(tile, slot);
        command.a = a.operand(tile, slot);
        command.b = b.operand(operand_tile(op, op.b, tile), slot);
        command.c = c.operand(operand_tile(op, op.c, tile), slot);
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
  const TileAccess out(scope, op.out, tiling[BufferUse::kOutput]);
  VectorPipeline pipeline(scope, true, out.delivers(), tiling.slots);

  // A token's row of the narrow panel follows its rows of the whole ones.
  const auto place = [&](const Panels& panels, const Expr& slot) {
    const Panels& whole = layout.panels.front();
    return slot_address(gathered, slot) + panels.first_col / whole.cols * whole.row_bytes;
  };
  scope.each_rows(scope.pass.tokens, [&](const Span& rows, const Span& /*all*/) {
    const Tile tile{rows, {0, op.out.cols}};
    const auto load = [&](QueueId queue, const Expr& slot) {
      const std::int64_t pitch = scope.pass.token_pitch;
      const Expr real = scope.real_tokens(rows);
      if (scope.pass.real_tokens) {  // token 0 pads, which keeps every value finite
        program.transfer(Opcode::kFill, queue,
                         {(rows.count - real) * kWordBytes, 1, 1, {}, {ids + real * kWordBytes}});
      }
      program.transfer(Opcode::kLoad, queue,
                       {kWordBytes,
                        real,
                        1,
                        {scope.pass.token_ids + rows.first * pitch, pitch},
                        {ids, kWordBytes}});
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
    pipeline.run(tile, out, load, [&](const Expr& slot) {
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

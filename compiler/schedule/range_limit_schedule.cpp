// One pass finds the largest value, and a second limits and scales all of them.
#include "compiler/schedule/operator_schedules.hpp"

namespace vp_npu {

void schedule(const RangeLimit& op, const Tiling& tiling, OperatorScope& scope) {
  if (!scope.core.leads()) return;
  Program& program = scope.program;
  const QueueId loader = scope.dma.load(true);
  Ring& ring = scope.ring({loader, kVectorQueue, scope.dma.store()}, tiling.slots);
  const TileAccess in(scope, op.in, tiling[BufferUse::kInput]);
  const TileAccess out(scope, op.out, tiling[BufferUse::kOutput]);
  const OperandOf<Expr> largest = slot_operand(tiling[BufferUse::kState], DataType::kFp32);

  for (const bool limits : {false, true}) {
    program.tiles(scope.pass.tokens, tiling.rows, [&](const Span& rows) {
      const Tile tile{rows, {0, op.in.cols}};
      const Expr slot = ring.acquire();
      in.load(loader, tile, slot);
      ring.pass_on();
      const OperandOf<Expr> values = in.operand(tile, slot);
      VectorOf<Expr> command{1, rows.count * op.in.cols, values, values, largest};
      if (limits) {
        command.beta = float_field(-op.range);
        program.vector(Opcode::kClamp, command);
        command.out = out.operand(tile, slot);
        command.alpha = float_field(op.scale);
        command.beta = float_field(op.offset);
        program.vector(Opcode::kConvert, command);
      } else {
        command.out = slot_operand(tiling[BufferUse::kTokenIds], DataType::kInt32);
        command.accumulate = rows.first;
        program.vector(Opcode::kArgmax, command);
      }
      ring.pass_on();
      if (limits) out.store(scope.dma.store(), tile, slot);
      ring.pass_on();
    });
  }
}

}  // namespace vp_npu

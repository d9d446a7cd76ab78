#include "compiler/schedule/epilogue.hpp"

#include "compiler/tiling/projection_tiles.hpp"

namespace vp_npu {
namespace {

class Epilogue {
 public:
  Epilogue(const Segment& segment, const Tiling& tiling, OperatorScope& scope)
      : segment_(segment),
        tiling_(tiling),
        scope_(scope),
        program_(scope.program),
        dma_(scope.dma.store()) {
    is_by_position_ = segment.out.is_by_position();
    uses_buffers_ = output(scope.pass.place).staged();
    for (std::size_t step = 0; step < segment.steps.size(); ++step) {
      is_by_position_ |= segment.steps[step].op.b.is_by_position();
      uses_buffers_ |= operand(step, scope.pass.place).staged();
    }
  }

  void emit(const Tile& tile, const Expr& sums) {
    load_operands(/*one_row=*/true, tile, scope_.pass.place);
    program_.tiles(tile.rows.count, tiling_.strip_rows, [&](const Span& rows) {
      finish({{tile.rows.first + rows.first, rows.count}, tile.units, tile.unit_cols},
             sums + rows.first * tiling_[BufferUse::kSums].pitch);
    });
  }

 private:
  TileAccess output(const Place& place) const {
    return {scope_, segment_.out, tiling_[BufferUse::kOutput], place};
  }

  TileAccess operand(std::size_t index, const Place& place) const {
    const Step& step = segment_.steps[index];
    const BufferUse use =
        shares_output_buffer(segment_, step) ? BufferUse::kOutput : step_buffer(index);
    return {scope_, step.op.b, tiling_[use], place};
  }

  void load_operands(bool one_row, const Tile& tile, const Place& place) const {
    for (std::size_t step = 0; step < segment_.steps.size(); ++step) {
      const Rowwise& op = segment_.steps[step].op;
      const TileAccess access = operand(step, place);
      if (access.staged() && op.b.is_one_row() == one_row)
        access.load(dma_, operand_tile(op, op.b, tile));
    }
  }

  void finish(const Tile& strip, const Expr& sums) {
    const Place place = is_by_position_ ? scope_.place_of(strip.rows.first) : scope_.pass.place;
    const TileAccess out = output(place);
    load_operands(/*one_row=*/false, strip, place);
    if (uses_buffers_) order(program_, {dma_}, {kVectorQueue});
    for (std::size_t index = 0; index < segment_.steps.size(); ++index) {
      const Step& step = segment_.steps[index];
      VectorOf<Expr> command =
          command_of(step.op, strip.rows.count, strip.units.count * strip.unit_cols);
      command.a = sums_operand(tiling_, sums, step.part == 0 ? 0 : command.cols);
      command.out = index + 1 == segment_.steps.size() ? out.operand(strip) : command.a;
      command.b = step.reads_second_part
                      ? sums_operand(tiling_, sums, command.cols)
                      : operand(index, place).operand(operand_tile(step.op, step.op.b, strip));
      program_.vector(step.op.opcode, command);
    }
    if (uses_buffers_ || out.delivers()) order(program_, {kVectorQueue}, {dma_});
    out.deliver(dma_, strip);
  }

  const Segment& segment_;
  const Tiling& tiling_;
  OperatorScope& scope_;
  Program& program_;
  QueueId dma_;
  bool is_by_position_;
  bool uses_buffers_;
};

}  // namespace

void schedule_epilogue(const Segment& segment, const Tiling& tiling, const Tile& tile,
                       const Expr& sums, OperatorScope& scope) {
  Epilogue(segment, tiling, scope).emit(tile, sums);
}

}  // namespace vp_npu

// Each output tile gathers its sums in fp32 over the whole depth. The vector unit then scales and
// narrows them: into the result if that lives in SRAM, else in place, for a store.
#include "compiler/schedule/operator_schedules.hpp"

namespace vp_npu {
namespace {

class ProjectionSchedule {
 public:
  ProjectionSchedule(const Projection& op, const Tiling& tiling, OperatorScope& scope)
      : op_(op),
        tiling_(tiling),
        scope_(scope),
        program_(scope.program),
        layout_(scope.target.weights.constants[op.weights].layout),
        format_(scope.target.graph.constants[op.weights].format),
        weights_(scope.constant_address(op.weights)),
        input_(program_, scope.locate(op.in), tiling[BufferUse::kInput]),
        output_(program_, scope.locate(op.out), tiling[BufferUse::kOutput]),
        scales_(program_, {false, weights_ + layout_.row_scales_offset, {kScaleType}, 0},
                tiling[BufferUse::kScales]),
        loader_(scope.dma.load(output_.staged())) {
    Queues stages{kMacQueue, kVectorQueue};
    if (output_.staged()) stages.push_back(scope.dma.store());
    sums_ring_ = &scope.ring(stages, tiling.slots);
    if (input_.staged())
      input_ring_ = &scope.ring({loader_, kMacQueue}, tiling[BufferUse::kInput].slots);
    if (layout_.has_row_scales)
      scales_ring_ = &scope.ring({loader_, kVectorQueue}, tiling[BufferUse::kScales].slots);
  }

  void emit() {
    if (tiling_.reuse == Reuse::kWeights) {
      each_cols([&](const Span& cols) {
        kept_ = scope_.stream.acquire();
        for (const Panels& panels : layout_.panels)
          load_weights(cols, panels, {0, panels.count}, kept_weights(panels, 0));
        scope_.stream.deliver();
        each_rows([&](const Span& rows) { output_tile(rows, cols); });
        scope_.stream.release();
      });
      return;
    }
    each_rows([&](const Span& rows) {
      if (tiling_.reuse == Reuse::kInput)
        kept_ = slot_address(tiling_[BufferUse::kInput], load_input({rows, {0, 1}, op_.in.cols}));
      each_cols([&](const Span& cols) { output_tile(rows, cols); });
      if (tiling_.reuse == Reuse::kInput) input_ring_->pass_on();
    });
  }

 private:
  using Visit = std::function<void(const Span&)>;
  void each_rows(const Visit& visit) { program_.tiles(scope_.pass.tokens, tiling_.rows, visit); }
  void each_cols(const Visit& visit) { program_.tiles(op_.out.cols, tiling_.cols, visit); }

  void output_tile(const Span& rows, const Span& cols) {
    const Expr slot = sums_ring_->acquire();
    const OperandOf<Expr> sums = slot_operand(tiling_[BufferUse::kOutput], DataType::kFp32, slot);
    for (const Panels& panels : layout_.panels) {
      program_.tiles(panels.count, tiling_.depth,
                     [&](const Span& depth) { multiply(rows, cols, panels, depth, sums); });
    }
    sums_ring_->pass_on();

    const Tile tile{rows, cols};
    VectorOf<Expr> finish{rows.count, cols.count, output_.operand(tile, slot), sums};
    if (scales_ring_ != nullptr) {
      const Expr scales_slot = scales_ring_->acquire();
      scales_.load(loader_, tile, scales_slot);
      scales_ring_->pass_on();
      finish.b = scales_.operand(tile, scales_slot);
      program_.vector(Opcode::kMul, finish);
      scales_ring_->pass_on();
    } else {
      program_.vector(Opcode::kConvert, finish);
    }
    sums_ring_->pass_on();
    if (!output_.staged()) return;
    output_.store(scope_.dma.store(), tile, slot);
    sums_ring_->pass_on();
  }

  void multiply(const Span& rows, const Span& cols, const Panels& panels, const Span& depth,
                const OperandOf<Expr>& sums) {
    const Span inputs{depth.first * panels.cols + panels.first_col, depth.count * panels.cols};
    const bool streams_weights = tiling_.reuse != Reuse::kWeights;
    const bool streams_input = input_.staged() && tiling_.reuse != Reuse::kInput;

    const Expr weights =
        streams_weights ? scope_.stream.acquire() : kept_weights(panels, depth.first);
    if (streams_weights) {
      load_weights(cols, panels, depth, weights);
      scope_.stream.deliver();
    }
    const Tile tile{rows, depth, panels.cols, panels.first_col};
    const OperandOf<Expr> input = tiling_.reuse == Reuse::kInput
                                      ? kept_input(tile)
                                      : input_.operand(tile, streams_input ? load_input(tile) : 0);

    program_.matmul({rows.count, cols.count, inputs.count, sums, input,
                     stored_rows(weights, format_, panels, panels.row_bytes, panel_pitch(panels)),
                     /*accumulate=*/inputs.first, /*b_transposed=*/1, format_.unpacked});
    if (streams_weights) scope_.stream.release();
    if (streams_input) input_ring_->pass_on();
  }

  // Returns the slot.
  Expr load_input(const Tile& tile) {
    const Expr slot = input_ring_->acquire();
    input_.load(loader_, tile, slot);
    input_ring_->pass_on();
    return slot;
  }

  OperandOf<Expr> kept_input(const Tile& tile) const {
    return op_.in.format.operand(
        kept_ + tile.units.first * op_.in.bytes(tile.unit_cols) + op_.in.bytes(tile.first_col),
        tiling_[BufferUse::kInput].pitch);
  }

  void load_weights(const Span& cols, const Panels& panels, const Span& depth,
                    const Expr& address) {
    scope_.stream.load(
        {weights_ + depth.first * panels.pitch + cols.first * panels.row_bytes + panels.offset,
         cols.count, panels.row_bytes, depth.count, panels.pitch, panel_pitch(panels)},
        address);
  }

  std::int64_t panel_pitch(const Panels& panels) const { return tiling_.cols * panels.row_bytes; }

  // The narrow panel follows the whole ones.
  Expr kept_weights(const Panels& panels, const Expr& panel) const {
    const Panels& whole = layout_.panels.front();
    return kept_ + (panel + panels.first_col / whole.cols) * panel_pitch(whole);
  }

  const Projection& op_;
  const Tiling& tiling_;
  OperatorScope& scope_;
  Program& program_;
  const MatrixLayout& layout_;
  const WeightFormat& format_;
  Expr weights_;
  TileAccess input_, output_, scales_;
  QueueId loader_;
  Ring* sums_ring_ = nullptr;
  Ring* input_ring_ = nullptr;
  Ring* scales_ring_ = nullptr;
  Expr kept_;  // the address of what the loop order reuses
};

}  // namespace

void schedule(const Projection& op, const Tiling& tiling, OperatorScope& scope) {
  ProjectionSchedule(op, tiling, scope).emit();
}

}  // namespace vp_npu

// The logits pass through the vector unit in tiles. Without a limit on the candidates that pass
// chooses the token; with one it collects the candidates, and the token is drawn from those.
#include "compiler/schedule/operator_schedules.hpp"
#include "firmware/parameter_block.h"

namespace vp_npu {
namespace {

constexpr std::int64_t kWord = 4;
constexpr std::int64_t kPositions = 1 << 21;  // so each seed and position draws its own noise

class SamplingSchedule {
 public:
  SamplingSchedule(const Sampling& op, const Tiling& tiling, OperatorScope& scope)
      : op_(op),
        tiling_(tiling),
        scope_(scope),
        program_(scope.program),
        token_(slot_operand(tiling[BufferUse::kTokenIds], DataType::kInt32)),
        state_(slot_operand(tiling[BufferUse::kState], DataType::kFp32)),
        best_logits_(slot_operand(tiling[BufferUse::kScores], DataType::kFp32)),
        best_ids_(slot_operand(tiling[BufferUse::kOutput], DataType::kInt32)) {
    if (op.rule.is_greedy()) return;
    drawing_.alpha = parameter(VP_NPU_PARAM_INVERSE_TEMPERATURE);
    drawing_.seed = parameter(VP_NPU_PARAM_SEED) * kPositions + scope.pass.next_position;
  }

  void emit() {
    const QueueId dma = scope_.dma.store();
    const TileAccess logits(program_, scope_.locate(op_.logits), tiling_[BufferUse::kInput]);
    Ring& ring = scope_.ring({dma, kVectorQueue}, tiling_.slots);
    program_.tiles(op_.logits.cols, tiling_.cols, [&](const Span& cols) {
      const Tile tile{{0, 1}, cols};
      const Expr slot = ring.acquire();
      logits.load(dma, tile, slot);
      ring.pass_on();
      take_in(cols, logits.operand(tile, slot));
      ring.pass_on();
    });
    if (op_.rule.candidates != 0) draw_candidate();
    order(program_, {kVectorQueue}, {dma});
    program_.transfer(Opcode::kStore, dma,
                      {kWord, 1, 1, {token_.address}, {scope_.pass.next_token}});
  }

 private:
  Expr parameter(std::int64_t offset) {
    return program_.load(Expr::of_register(kParameterRegister) + offset, kWord);
  }

  VectorOf<Expr> command(const Expr& cols, const OperandOf<Expr>& out, const OperandOf<Expr>& a,
                         const OperandOf<Expr>& b) const {
    VectorOf<Expr> fields = drawing_;
    fields.rows = 1;
    fields.cols = cols;
    fields.out = out;
    fields.a = a;
    fields.b = b;
    return fields;
  }

  void take_in(const Span& cols, const OperandOf<Expr>& logits) {
    const auto run = [&](Opcode opcode, const OperandOf<Expr>& out, const OperandOf<Expr>& b) {
      VectorOf<Expr> fields = command(cols.count, out, logits, b);
      fields.accumulate = fields.first_index = cols.first;
      fields.width = op_.rule.candidates;
      program_.vector(opcode, fields);
    };
    if (op_.rule.candidates == 0)
      return run(op_.rule.is_greedy() ? Opcode::kArgmax : Opcode::kSample, token_, state_);
    run(Opcode::kTopK, best_ids_, best_logits_);
    if (op_.rule.nucleus_of_all) run(Opcode::kLogSumExp, state_, {});
  }

  void draw_candidate() {
    VectorOf<Expr> cut = command(op_.rule.candidates, best_logits_, best_logits_,
                                 op_.rule.nucleus_of_all ? state_ : OperandOf<Expr>{});
    cut.beta = parameter(VP_NPU_PARAM_TOP_P);
    program_.vector(Opcode::kNucleus, cut);
    VectorOf<Expr> draw = command(op_.rule.candidates, token_, best_logits_, state_);
    draw.c = best_ids_;
    program_.vector(Opcode::kSample, draw);
  }

  const Sampling& op_;
  const Tiling& tiling_;
  OperatorScope& scope_;
  Program& program_;
  OperandOf<Expr> token_, state_, best_logits_, best_ids_;
  VectorOf<Expr> drawing_;  // the temperature and the seed
};

}  // namespace

void schedule(const Sampling& op, const Tiling& tiling, OperatorScope& scope) {
  SamplingSchedule(op, tiling, scope).emit();
}

}  // namespace vp_npu

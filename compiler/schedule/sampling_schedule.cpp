// The logits pass through the vector unit in tiles. Without a limit on the candidates that pass
// chooses the token; with one it collects the candidates, and the token is drawn from those.
#include "compiler/schedule/operator_schedules.hpp"
#include "firmware/parameter_block.h"

namespace vp_npu {
namespace {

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
        best_ids_(slot_operand(tiling[BufferUse::kOutput], DataType::kInt32)),
        dma_(scope.dma.store()),
        ring_(scope.ring({dma_, kVectorQueue}, tiling.slots)) {}

  void emit() {
    program_.loop(scope_.sequences.count(), [&](const Expr& sequence) {
      const Expr done = scope_.plan.phase.decodes() && scope_.sequences.count() > 1
                            ? scope_.sequences.load(sequence, VP_NPU_SEQUENCE_DONE)
                            : 0;
      program_.loop(1 - done, [&](const Expr& /*once*/) { choose(sequence); });
    });
  }

 private:
  void choose(const Expr& sequence) {
    if (!op_.rule.is_greedy()) {
      drawing_.alpha = load_parameter(VP_NPU_PARAM_INVERSE_TEMPERATURE);
      const Expr position = scope_.sequences.load(sequence, VP_NPU_SEQUENCE_POSITION);
      drawing_.seed =
          load_parameter(VP_NPU_PARAM_SEED) * kPositions + position + scope_.pass.tokens_before;
    }
    const TileAccess logits(scope_, op_.logits, tiling_[BufferUse::kInput]);
    program_.tiles(op_.logits.cols, tiling_.cols, [&](const Span& cols) {
      const Tile tile{{sequence, 1}, cols};
      const Expr slot = ring_.acquire();
      logits.load(dma_, tile, slot);
      ring_.pass_on();
      take_in(cols, logits.operand(tile, slot));
      ring_.pass_on();
    });
    if (op_.rule.candidates != 0) draw_candidate();
    order(program_, {kVectorQueue}, {dma_});
    const Expr next_token = scope_.sequences.field(sequence, VP_NPU_SEQUENCE_NEXT_TOKEN);
    program_.transfer(Opcode::kStore, dma_, {kWordBytes, 1, 1, {token_.address}, {next_token}});
  }

  Expr load_parameter(std::int64_t offset) { return program_.load(parameter(offset), kWordBytes); }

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
    cut.beta = load_parameter(VP_NPU_PARAM_TOP_P);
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
  QueueId dma_;
  Ring& ring_;
  VectorOf<Expr> drawing_;  // the temperature and the seed
};

}  // namespace

void schedule(const Sampling& op, const Tiling& tiling, OperatorScope& scope) {
  if (scope.core.leads()) SamplingSchedule(op, tiling, scope).emit();
}

}  // namespace vp_npu

// The logits pass through the vector unit in tiles. Without a limit on the candidates that pass
// chooses the token; with one it collects the candidates, and the token is drawn from those.
// The stream holds each way, and the sequence's record chooses. With beams, the candidates go to
// the host instead.
#include "compiler/memory/beam_table.hpp"
#include "compiler/schedule/operator_schedules.hpp"
#include "firmware/parameter_block.h"

namespace vp_npu {
namespace {

constexpr std::int64_t kPositions = 1 << 21;  // so each seed and position draws its own noise

enum class Way : std::uint8_t { kGreedy, kDrawFromAll, kTopK, kNucleusOfAll, kRank };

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
    if (verifies()) return program_.loop(scope_.pass.tokens, [&](const Expr& row) { choose(row); });
    program_.loop(scope_.sequences.count(), [&](const Expr& sequence) {
      const Expr done = scope_.plan.phase.decodes() && scope_.sequences.count() > 1
                            ? scope_.sequences.load(sequence, VP_NPU_SEQUENCE_DONE)
                            : 0;
      program_.loop(1 - done, [&](const Expr& /*once*/) { choose(sequence); });
    });
  }

 private:
  // A row of the logits is a sequence, or one of the tokens that are being verified.
  bool verifies() const { return scope_.plan.phase.verifies(); }
  Expr sequence_of(const Expr& row) const { return verifies() ? 0 : row; }

  void choose(const Expr& row) {
    if (ranks()) {
      drawing_.alpha = float_field(1);
      return choose(row, Way::kRank, op_.rule.candidates);
    }
    const auto field = [&](std::int64_t offset) {
      return scope_.sequences.load(sequence_of(row), offset);
    };
    const auto when = [&](const Expr& condition, const std::function<void()>& body) {
      program_.loop(condition, [&](const Expr& /*once*/) { body(); });
    };
    const Expr inverse_temperature = field(VP_NPU_SEQUENCE_INVERSE_TEMPERATURE);
    const Expr draws = program_.min(inverse_temperature, 1);
    drawing_ = {};
    when(1 - draws, [&] { choose(row, Way::kGreedy, 0); });
    when(draws, [&] {
      drawing_.alpha = inverse_temperature;
      const Expr position = field(VP_NPU_SEQUENCE_POSITION);
      drawing_.seed = field(VP_NPU_SEQUENCE_SEED) * kPositions + position +
                      scope_.pass.tokens_before + (verifies() ? row : 0);
      top_p_ = field(VP_NPU_SEQUENCE_TOP_P);
      const Expr top_k =
          program_.min(field(VP_NPU_SEQUENCE_TOP_K), op_.rule.most_candidates(op_.logits.cols));
      when(program_.min(top_k, 1), [&] { choose(row, Way::kTopK, top_k); });
      when(1 - top_k, [&] {
        // The bits of positive floats are in the order of their values.
        const Expr cuts = program_.less(top_p_, float_field(1));
        when(1 - cuts, [&] { choose(row, Way::kDrawFromAll, 0); });
        when(cuts, [&] {
          choose(row, Way::kNucleusOfAll, std::min(op_.logits.cols, kNucleusCandidates));
        });
      });
    });
  }

  void choose(const Expr& row, Way way, const Expr& candidates) {
    const TileAccess logits(scope_, op_.logits, tiling_[BufferUse::kInput]);
    const TileAccess allowed(scope_, op_.allowed, tiling_[BufferUse::kSecondInput],
                             {0, token_rule()});
    program_.tiles(op_.logits.cols, tiling_.cols, [&](const Span& cols) {
      const Tile tile{{row, 1}, cols};
      const Expr slot = ring_.acquire();
      logits.load(dma_, tile, slot);
      if (op_.allowed.exists()) allowed.load(dma_, {{0, 1}, cols}, slot);
      ring_.pass_on();
      take_in(cols, logits.operand(tile, slot), allowed.operand(tile, slot), way, candidates);
      ring_.pass_on();
    });
    if (way == Way::kTopK || way == Way::kNucleusOfAll) draw_candidate(way, candidates);
    order(program_, {kVectorQueue}, {dma_});
    const Expr tokens =
        ranks() ? tokens_at(best_ids_.address, op_.rule.candidates) : tokens_at(token_.address, 1);
    store(tokens, 1,
          verifies() ? scope_.pass.token_ids + row * kWordBytes
                     : scope_.sequences.field(row, VP_NPU_SEQUENCE_NEXT_TOKEN));
    if (ranks()) report_candidates(row, tokens);
  }

  bool ranks() const { return scope_.target.graph.beams > 1; }

  Expr token_rule() {
    if (!op_.allowed.exists() || scope_.plan.phase.generates())
      return static_cast<std::int64_t>(TokenRule::kLaterToken);
    return program_.less(0, program_.load(parameter(VP_NPU_PARAM_DETECTS_LANGUAGE), kWordBytes));
  }

  // Where the tokens of those columns of the logits are.
  Expr tokens_at(const Expr& columns, std::int64_t count) {
    if (!op_.token_ids.exists()) return columns;
    Expr tokens = slot_address(tiling_[BufferUse::kThirdInput]);
    program_.transfer(Opcode::kGather, dma_,
                      {kWordBytes,
                       1,
                       count,
                       {scope_.locate(op_.token_ids).address, 0, kWordBytes},
                       {tokens, 0, kWordBytes},
                       columns,
                       op_.token_ids.cols});
    return tokens;
  }

  void store(const Expr& from, std::int64_t words, const Expr& to) {
    program_.transfer(Opcode::kStore, dma_, {words * kWordBytes, 1, 1, {from}, {to}});
  }

  void report_candidates(const Expr& sequence, const Expr& tokens) {
    const BeamTable table(scope_.target.graph.beams, scope_.target.graph.cache.sequences);
    const Expr entry =
        parameter(table.start()) + scope_.sequences.number_of(sequence) * table.entry_bytes();
    store(state_.address, 1, entry + BeamTable::kLogTotal);
    store(tokens, op_.rule.candidates, entry + BeamTable::kTokens);
    store(best_logits_.address, op_.rule.candidates, entry + table.logits());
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

  void take_in(const Span& cols, const OperandOf<Expr>& logits, const OperandOf<Expr>& allowed,
               Way way, const Expr& candidates) {
    const auto run = [&](Opcode opcode, const OperandOf<Expr>& out, const OperandOf<Expr>& b) {
      VectorOf<Expr> fields = command(cols.count, out, logits, b);
      fields.accumulate = fields.first_index = cols.first;
      fields.width = candidates;
      program_.vector(opcode, fields);
    };
    // A beam's score counts what the suppressed tokens take of the probability.
    if (way == Way::kRank) run(Opcode::kLogSumExp, state_, {});
    if (op_.allowed.exists()) run(Opcode::kMask, logits, allowed);
    if (way < Way::kTopK)
      return run(way == Way::kGreedy ? Opcode::kArgmax : Opcode::kSample, token_, state_);
    run(Opcode::kTopK, best_ids_, best_logits_);
    if (way == Way::kNucleusOfAll) run(Opcode::kLogSumExp, state_, {});
  }

  void draw_candidate(Way way, const Expr& candidates) {
    VectorOf<Expr> cut = command(candidates, best_logits_, best_logits_,
                                 way == Way::kNucleusOfAll ? state_ : OperandOf<Expr>{});
    cut.beta = top_p_;
    program_.vector(Opcode::kNucleus, cut);
    VectorOf<Expr> draw = command(candidates, token_, best_logits_, state_);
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
  Expr top_p_;
};

}  // namespace

void schedule(const Sampling& op, const Tiling& tiling, OperatorScope& scope) {
  if (scope.core.leads()) SamplingSchedule(op, tiling, scope).emit();
}

}  // namespace vp_npu

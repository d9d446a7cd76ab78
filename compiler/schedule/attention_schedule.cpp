// Attention with an online softmax. The query heads of one KV head are stacked as rows, token by
// token, so that they share each load of keys and values. Results replace the queries in their
// buffer.
#include "compiler/schedule/operator_schedules.hpp"

namespace vp_npu {
namespace {

class AttentionSchedule {
 public:
  AttentionSchedule(const Attention& op, const Tiling& tiling, OperatorScope& scope)
      : op_(op),
        tiling_(tiling),
        scope_(scope),
        program_(scope.program),
        cache_(scope.target.graph.cache),
        window_(scope.target.graph.windows.positions),
        queries_(program_, scope.locate(op.queries), tiling[BufferUse::kInput]),
        output_(program_, scope.locate(op.out), tiling[BufferUse::kInput]),
        loader_(scope.dma.load(output_.staged())),
        ring_(scope.ring({loader_, kMacQueue, kVectorQueue, scope.dma.store()}, tiling.slots)),
        state_(slot_operand(tiling[BufferUse::kState], DataType::kFp32)),
        sums_(slot_operand(tiling[BufferUse::kOutput], DataType::kFp32)) {
    // The stream must not run ahead of the writes to the cache.
    scope.join(scope.stream.lanes());
  }

  void emit() {
    program_.loop(cache_.heads, [&](const Expr& kv_head) {
      program_.tiles(op_.heads_per_kv_head, tiling_.depth, [&](const Span& sharers) {
        const Span heads{kv_head * op_.heads_per_kv_head + sharers.first, sharers.count};
        program_.tiles(scope_.pass.tokens, tiling_.rows, [&](const Span& tokens) {
          query_tile({tokens, heads, cache_.head_dim}, kv_head);
        });
      });
    });
  }

 private:
  void query_tile(const Tile& tile, const Expr& kv_head) {
    const Expr slot = ring_.acquire();
    queries_.load(loader_, tile, slot);
    ring_.pass_on();

    const Expr rows = tile.rows.count * tiling_.depth;
    const OperandOf<Expr> stacked{slot_address(tiling_[BufferUse::kInput], slot),
                                  op_.queries.format.type, op_.queries.bytes(cache_.head_dim)};
    const Expr first_position = scope_.pass.position + tile.rows.first;
    const Expr oldest = oldest_visible(first_position);
    program_.tiles(first_position + tile.rows.count - oldest, tiling_.cols, [&](const Span& span) {
      const Span cached{oldest + span.first, span.count};
      attend(rows, stacked, kv_head, cached, /*continues=*/span.first,
             {tiling_.depth, first_position - cached.first, scope_.pass.windowed * window_});
    });
    ring_.pass_on();

    program_.vector(Opcode::kSoftmaxEnd, {rows, cache_.head_dim, stacked, sums_, state_});
    ring_.pass_on();
    output_.store(scope_.dma.store(), tile, slot);
    ring_.pass_on();
  }

  Expr oldest_visible(const Expr& position) {
    if (window_ == 0) return 0;
    const Expr reach = scope_.pass.windowed * (window_ - cache_.positions) + cache_.positions;
    return program_.max(0, position + 1 - reach);
  }

  void attend(const Expr& rows, const OperandOf<Expr>& queries, const Expr& kv_head,
              const Span& cached, const Expr& continues, const BandOf<Expr>& band) {
    const OperandOf<Expr> scores = slot_operand(tiling_[BufferUse::kScores], DataType::kFp32);
    const OperandOf<Expr> weights =
        slot_operand(tiling_[BufferUse::kScores], op_.queries.format.type);

    program_.matmul({rows,
                     cached.count,
                     cache_.head_dim,
                     scores,
                     queries,
                     stream(op_.keys, kv_head, cached),
                     /*accumulate=*/0,
                     /*b_transposed=*/1,
                     {},
                     band});
    scope_.stream.release();
    order(program_, {kMacQueue}, {kVectorQueue});
    VectorOf<Expr> step{rows,   cached.count, weights,         scores,
                        state_, sums_,        cache_.head_dim, continues};
    step.alpha = float_field(op_.scale);
    step.beta = float_field(op_.softcap);
    step.band = band;
    program_.vector(Opcode::kSoftmaxStep, step);
    order(program_, {kVectorQueue}, {kMacQueue});
    program_.matmul({rows,
                     cache_.head_dim,
                     cached.count,
                     sums_,
                     weights,
                     stream(op_.values, kv_head, cached),
                     continues,
                     /*b_transposed=*/0,
                     {},
                     band,
                     /*band_on_a=*/1});
    scope_.stream.release();
  }

  OperandOf<Expr> stream(const View& view, const Expr& kv_head, const Span& cached) {
    const Location own_tokens = scope_.locate(view);
    const Expr address = scope_.stream.acquire();
    scope_.stream.load({own_tokens.address + kv_head * own_tokens.head_pitch +
                            (cached.first - scope_.pass.position) * own_tokens.pitch,
                        cached.count, own_tokens.pitch},
                       address);
    scope_.stream.deliver();
    return view.format.operand(address, own_tokens.pitch);
  }

  const Attention& op_;
  const Tiling& tiling_;
  OperatorScope& scope_;
  Program& program_;
  const CacheShape& cache_;
  std::int64_t window_;
  TileAccess queries_, output_;
  QueueId loader_;
  Ring& ring_;
  OperandOf<Expr> state_, sums_;
};

}  // namespace

void schedule(const Attention& op, const Tiling& tiling, OperatorScope& scope) {
  AttentionSchedule(op, tiling, scope).emit();
}

}  // namespace vp_npu

// Attention with an online softmax. The query heads of one KV head are stacked as rows, token by
// token, so that they share each load of keys and values. Results replace the queries in their
// buffer.
//
// Each step sums the values of the step before and then scores its own keys. So with a tile's
// tokens in two halves, the array works on one while the vector unit does the other's softmax.
#include "compiler/schedule/operator_schedules.hpp"
#include "compiler/tiling/sharing.hpp"
#include "firmware/parameter_block.h"

namespace vp_npu {
namespace {

// The cached positions that a tile of tokens sees.
struct History {
  Expr keys, values;  // the addresses of position 0
  Expr oldest;
  Expr end;
};

struct Half {
  std::int64_t first_row;  // in the buffers
  Span tokens;             // in the pass
  Expr position;           // the first token's
  Expr scored;             // positions, in the step before
};

class AttentionSchedule {
 public:
  AttentionSchedule(const Attention& op, const Tiling& tiling, OperatorScope& scope)
      : op_(op),
        tiling_(tiling),
        scope_(scope),
        program_(scope.program),
        cache_(scope.target.graph.cache_of(op.keys)),
        window_(op.is_causal ? scope.target.graph.windows.positions : 0),
        block_(scope.plan.phase.decodes() ? cache_.block_positions : 1),
        row_bytes_(cache_.format.bytes(cache_.head_dim)),
        queries_(scope, op.queries, tiling[BufferUse::kInput]),
        output_(scope, op.out, tiling[BufferUse::kInput]),
        loader_(scope.dma.load(tiling.slots > 1)),
        ring_(scope.ring({loader_, kMacQueue, kVectorQueue, scope.dma.store()}, tiling.slots)) {
    for (std::int64_t half = 0; half < tiling.halves; ++half)
      score_rings_.push_back(&scope.ring({kMacQueue, kVectorQueue}, 1));
    // The stream must not run ahead of the writes to the cache, unless an earlier launch made them.
    if (!op.keys.is_cross_cache()) scope.join(scope.stream.lanes());
    scope.share_stream();
  }

  void emit() {
    const std::int64_t per_kv_head = op_.heads_per_kv_head / tiling_.depth;
    const Range own = part_of(cache_.heads * per_kv_head, scope_.shares(), scope_.share());
    const std::int64_t sequences = scope_.sequences.count();
    const std::int64_t together = sequences_per_cache(op_, scope_.target.graph, scope_.plan.phase);
    program_.loop(sequences / together, [&](const Expr& cache) {
      const Expr sequence = cache * together;
      const Place place = place_of(sequence);
      program_.loop(own.count, [&](const Expr& index) {
        const Span heads{(index + own.first) * tiling_.depth, tiling_.depth};
        const Expr kv_head = program_.divide(index + own.first, per_kv_head);
        scope_.each_rows(
            sequences == 1 ? scope_.pass.tokens : together, [&](const Span& rows, const Span& all) {
              query_tile({{rows.first + sequence, rows.count}, heads, cache_.head_dim}, place,
                         history_of(place, kv_head, {all.first + sequence, all.count}));
            });
      });
    });
  }

 private:
  Place place_of(const Expr& sequence) const {
    if (!op_.keys.is_cross_cache()) return scope_.place_of(sequence);
    return {scope_.sequences.load(sequence, VP_NPU_SEQUENCE_CROSS_CACHE, kAddressBytes), 0};
  }

  // Just past the last position that tokens before `position` see.
  Expr end_for(const Expr& position) const {
    return op_.is_causal ? position : Expr(cache_.positions);
  }

  History history_of(const Place& place, const Expr& kv_head, const Span& rows) {
    const auto start = [&](const View& view) {
      const Location head = scope_.locate(view, {place.kv_cache, 0});
      return head.address + kv_head * head.head_pitch;
    };
    const Expr position = place.position + rows.first;
    History history{start(op_.keys), start(op_.values), 0, end_for(position + rows.count)};
    if (window_ != 0) {
      const Expr reach = scope_.pass.windowed * (window_ - cache_.positions) + cache_.positions;
      history.oldest = program_.divide(program_.max(0, position + 1 - reach), block_) * block_;
    }
    return history;
  }

  void query_tile(const Tile& tile, const Place& place, const History& history) {
    const Expr slot = ring_.acquire();
    queries_.load(loader_, tile, slot);
    ring_.pass_on();

    std::vector<Half> halves;
    const std::int64_t each = ceil_div(tiling_.rows, tiling_.halves);
    for (std::int64_t first = 0; first < tiling_.halves * each; first += each) {
      const Span tokens{
          tile.rows.first + first,
          tiling_.halves == 1 ? tile.rows.count : program_.clamp(tile.rows.count - first, each)};
      halves.push_back(
          {first * tiling_.depth, tokens, place.position + tokens.first, program_.counter(0)});
    }
    const Expr loaded = program_.counter(0);
    program_.loop(program_.divide_up(history.end - history.oldest, tiling_.cols) + 1,
                  [&](const Expr& index) { step(index, history, loaded, halves, slot); });
    ring_.pass_on();

    program_.vector(Opcode::kSoftmaxEnd,
                    {tile.rows.count * tiling_.depth, cache_.head_dim, stacked(slot, 0),
                     rows_of(BufferUse::kSums, 0), rows_of(BufferUse::kState, 0)});
    ring_.pass_on();
    output_.store(scope_.dma.store(), tile, slot);
    ring_.pass_on();
  }

  // The first step has no values to sum, and the last no keys to score.
  void step(const Expr& index, const History& history, const Expr& loaded_before,
            const std::vector<Half>& halves, const Expr& slot) {
    const Expr first = history.oldest + index * tiling_.cols;
    const Expr loaded =
        program_.divide_up(program_.clamp(history.end - first, tiling_.cols), block_) * block_;
    const Expr values = scope_.stream.acquire();
    const Expr keys = values + tiling_.cols * row_bytes_;
    scope_.stream.load(
        {history.values + (first - tiling_.cols) * row_bytes_, loaded_before, row_bytes_}, values);
    scope_.stream.load({history.keys + first * row_bytes_, loaded, row_bytes_}, keys);
    scope_.stream.deliver();
    program_.assign(loaded_before, loaded);

    for (std::size_t turn = 0; turn < halves.size(); ++turn) {
      const Half& half = halves[turn];
      score_rings_[turn]->acquire();
      sum_values(half, values, first - tiling_.cols, index - 1);
      program_.scope([&] {
        program_.assign(
            half.scored,
            program_.clamp(end_for(half.position + half.tokens.count) - first, tiling_.cols));
      });
      score_keys(half, keys, first, slot);
      score_rings_[turn]->pass_on();
      soften(half, first, index);
      score_rings_[turn]->pass_on();
    }
    scope_.stream.release();
  }

  void sum_values(const Half& half, const Expr& values, const Expr& first, const Expr& continues) {
    MatmulOf<Expr> product{half.tokens.count * tiling_.depth,
                           cache_.head_dim,
                           half.scored,
                           rows_of(BufferUse::kSums, half.first_row),
                           weights(half),
                           cache_.format.operand(values, row_bytes_),
                           continues};
    product.band = band(half, first);
    product.band_on_a = 1;
    program_.matmul(product);
  }

  void score_keys(const Half& half, const Expr& keys, const Expr& first, const Expr& slot) {
    MatmulOf<Expr> product{half.tokens.count * tiling_.depth,
                           half.scored,
                           cache_.head_dim,
                           rows_of(BufferUse::kScores, half.first_row),
                           stacked(slot, half.first_row),
                           cache_.format.operand(keys, row_bytes_)};
    product.b_transposed = 1;
    product.band = band(half, first);
    program_.matmul(product);
  }

  void soften(const Half& half, const Expr& first, const Expr& continues) {
    VectorOf<Expr> command{half.tokens.count * tiling_.depth,
                           half.scored,
                           weights(half),
                           rows_of(BufferUse::kScores, half.first_row),
                           rows_of(BufferUse::kState, half.first_row),
                           rows_of(BufferUse::kSums, half.first_row),
                           cache_.head_dim,
                           continues};
    command.alpha = float_field(op_.scale);
    command.beta = float_field(op_.softcap);
    command.band = band(half, first);
    // The opcode ignores these two. They tell a dump of the mask where the tile lies.
    command.first_index = first;
    command.seed = half.tokens.first;
    program_.vector(Opcode::kSoftmaxStep, command);
  }

  BandOf<Expr> band(const Half& half, const Expr& first) const {
    if (!op_.is_causal) return {};
    return {tiling_.depth, half.position - first, scope_.pass.windowed * window_};
  }

  OperandOf<Expr> rows_of(BufferUse use, std::int64_t first,
                          DataType type = DataType::kFp32) const {
    return {slot_address(tiling_[use]) + first * tiling_[use].pitch, type, tiling_[use].pitch};
  }

  // They replace their scores.
  OperandOf<Expr> weights(const Half& half) const {
    return rows_of(BufferUse::kScores, half.first_row, op_.queries.format.type);
  }

  OperandOf<Expr> stacked(const Expr& slot, std::int64_t first) const {
    const std::int64_t pitch = op_.queries.bytes(cache_.head_dim);
    return op_.queries.format.operand(
        slot_address(tiling_[BufferUse::kInput], slot) + first * pitch, pitch);
  }

  const Attention& op_;
  const Tiling& tiling_;
  OperatorScope& scope_;
  Program& program_;
  const CacheShape& cache_;
  std::int64_t window_;
  std::int64_t block_;
  std::int64_t row_bytes_;
  TileAccess queries_, output_;
  QueueId loader_;
  Ring& ring_;
  std::vector<Ring*> score_rings_;  // by half
};

}  // namespace

void schedule(const Attention& op, const Tiling& tiling, OperatorScope& scope) {
  AttentionSchedule(op, tiling, scope).emit();
}

}  // namespace vp_npu

// Attention with an online softmax over every column of a stored mask: the cache's, and then the
// pass's own. The query heads of one KV head are stacked as rows, token by token, and results
// replace the queries in their buffer.
#include "compiler/memory/smart_mask_layout.hpp"
#include "compiler/schedule/operator_schedules.hpp"
#include "compiler/tiling/sharing.hpp"

namespace vp_npu {
namespace {

// Of a tile's tokens. The array works on one while the vector unit works on the other.
struct MaskedHalf {
  std::int64_t first_token;  // in the buffers
  Span tokens;               // in the pass
  Expr position;             // the first token's
};

// Columns of the mask, with their keys and values in a stream slot.
struct Columns {
  Span span;
  OperandOf<Expr> keys, values;
  bool keys_are_rows;
};

class MaskedAttentionSchedule {
 public:
  MaskedAttentionSchedule(const MaskedAttention& op, const Tiling& tiling, OperatorScope& scope)
      : op_(op),
        tiling_(tiling),
        scope_(scope),
        program_(scope.program),
        cache_(scope.target.graph.cache),
        layout_(cache_, scope.plan.phase.pass_tokens),
        queries_(scope, op.inner.queries, tiling[BufferUse::kInput]),
        output_(scope, op.inner.out, tiling[BufferUse::kInput]),
        loader_(scope.dma.load(tiling.slots > 1)),
        ring_(scope.ring({loader_, kMacQueue, kVectorQueue, scope.dma.store()}, tiling.slots)),
        mask_ring_(scope.ring({loader_, kVectorQueue}, 1)),
        softened_(program_, {kVectorQueue}, {kMacQueue}) {
    // The stream must not run ahead of the writes of the keys and values.
    scope.join(scope.stream.lanes());
    scope.share_stream();
  }

  void emit() {
    const std::int64_t per_kv_head = op_.inner.heads_per_kv_head / tiling_.depth;
    const Range own = part_of(cache_.heads * per_kv_head, scope_.shares(), scope_.share());
    if (own.count == 0) return;
    program_.loop(scope_.sequences.count(), [&](const Expr& sequence) {
      const Place place = scope_.place_of(sequence);
      scope_.each_rows(scope_.plan.phase.pass_tokens, [&](const Span& some, const Span& /*all*/) {
        const Span rows{some.first + sequence, some.count};
        const std::vector<MaskedHalf> halves = halves_of(rows, place);
        load_mask(rows);
        program_.loop(own.count, [&](const Expr& index) {
          const Span heads{(index + own.first) * tiling_.depth, tiling_.depth};
          query_tile({rows, heads, cache_.head_dim}, halves, place, sequence,
                     program_.divide(index + own.first, per_kv_head));
        });
        mask_ring_.pass_on();
      });
    });
  }

 private:
  std::vector<MaskedHalf> halves_of(const Span& rows, const Place& place) {
    std::vector<MaskedHalf> halves;
    const std::int64_t each = ceil_div(tiling_.rows, tiling_.halves);
    for (std::int64_t first = 0; first < tiling_.halves * each; first += each) {
      const Span tokens{rows.first + first, tiling_.halves == 1
                                                ? rows.count
                                                : program_.clamp(rows.count - first, each)};
      halves.push_back({first, tokens, place.position + tokens.first});
    }
    return halves;
  }

  void load_mask(const Span& rows) {
    const Location mask = scope_.locate(op_.mask);
    Expr address = mask.address + rows.first * mask.pitch;
    if (op_.window_mask.exists()) {
      const Expr apart = scope_.locate(op_.window_mask).address - mask.address;
      address = address + scope_.pass.windowed * apart.constant();
    }
    const Buffer& buffer = tiling_[BufferUse::kSecondInput];
    mask_ring_.acquire();
    program_.transfer(
        Opcode::kLoad, loader_,
        {mask.pitch, rows.count, 1, {address, mask.pitch}, {slot_address(buffer), buffer.pitch}});
    mask_ring_.pass_on();
  }

  void query_tile(const Tile& tile, const std::vector<MaskedHalf>& halves, const Place& place,
                  const Expr& sequence, const Expr& kv_head) {
    const Expr slot = ring_.acquire();
    queries_.load(loader_, tile, slot);
    ring_.pass_on();

    const Expr head =
        place.kv_cache + scope_.pass.layer * layout_.layer_stride + kv_head * layout_.head_stride;
    program_.tiles(layout_.positions, tiling_.cols,
                   [&](const Span& cols) { attend(stream_cached(head, cols), halves, slot); });
    program_.tiles(scope_.plan.phase.pass_tokens, tiling_.cols, [&](const Span& cols) {
      attend(stream_own(sequence, kv_head, cols), halves, slot);
    });
    ring_.pass_on();

    program_.vector(Opcode::kSoftmaxEnd,
                    {tile.rows.count * tiling_.depth, cache_.head_dim, stacked(slot, 0),
                     rows_of(BufferUse::kSums, 0), rows_of(BufferUse::kState, 0)});
    ring_.pass_on();
    output_.store(scope_.dma.store(), tile, slot);
    ring_.pass_on();
  }

  Columns stream_cached(const Expr& head, const Span& cols) {
    WeightStream& stream = scope_.stream;
    const std::int64_t key_pitch = tiling_.cols * layout_.element_bytes;
    const std::int64_t to_scales = tiling_.cols * layout_.value_pitch;
    const auto load_positions = [&](const Expr& source, std::int64_t bytes, const Expr& address) {
      if (bytes != 0) stream.load({source + cols.first * bytes, cols.count, bytes}, address);
    };
    const Expr keys = stream.acquire();
    const Expr values = keys + tiling_.cols * layout_.position_stride;
    stream.load({head + cols.first * layout_.element_bytes, cols.count, layout_.element_bytes,
                 cache_.head_dim, layout_.key_pitch, key_pitch},
                keys);
    load_positions(head + layout_.scales_offset, layout_.scale_bytes, keys + to_scales);
    load_positions(head + layout_.values_offset, layout_.value_pitch, values);
    load_positions(head + layout_.values_offset + layout_.scales_offset, layout_.scale_bytes,
                   values + to_scales);
    stream.deliver();
    return {cols,
            with_scale_array(cache_.format, keys, key_pitch, keys + to_scales, /*by_column=*/true),
            with_scale_array(cache_.format, values, layout_.value_pitch, values + to_scales,
                             /*by_column=*/false),
            /*keys_are_rows=*/false};
  }

  Columns stream_own(const Expr& sequence, const Expr& kv_head, const Span& tokens) {
    const std::int64_t row_bytes = layout_.position_stride;
    const auto load = [&](const View& view, const Expr& address) {
      const Location rows = scope_.locate(view);
      const Expr source =
          rows.address + (sequence + tokens.first) * rows.pitch + kv_head * row_bytes;
      scope_.stream.load({source, row_bytes, 1, tokens.count, rows.pitch, row_bytes}, address);
      return cache_.format.operand(address, row_bytes);
    };
    const Expr slot = scope_.stream.acquire();
    Columns columns{{tokens.first + layout_.positions, tokens.count},
                    load(op_.inner.keys, slot),
                    load(op_.inner.values, slot + tiling_.cols * row_bytes),
                    /*keys_are_rows=*/true};
    scope_.stream.deliver();
    return columns;
  }

  void attend(const Columns& columns, const std::vector<MaskedHalf>& halves, const Expr& slot) {
    for (const MaskedHalf& half : halves) {
      MatmulOf<Expr> scores{half.tokens.count * tiling_.depth,
                            columns.span.count,
                            cache_.head_dim,
                            rows_of(BufferUse::kScores, half.first_token),
                            stacked(slot, half.first_token),
                            columns.keys};
      scores.b_transposed = columns.keys_are_rows ? 1 : 0;
      multiply(scores, half, columns.span);
      order(program_, {kMacQueue}, {kVectorQueue});
      apply_mask(half, columns.span);
      soften(half, columns.span);
      softened_.signal();
    }
    for (const MaskedHalf& half : halves) {
      MatmulOf<Expr> sums{half.tokens.count * tiling_.depth,
                          cache_.head_dim,
                          columns.span.count,
                          rows_of(BufferUse::kSums, half.first_token),
                          weights(half),
                          columns.values,
                          columns.span.first};
      sums.band_on_a = 1;
      softened_.wait();
      multiply(sums, half, columns.span);
    }
    scope_.stream.release();
  }

  // The band only counts. A row of it holds as many columns as that of the mask, without the gap.
  void multiply(MatmulOf<Expr> product, const MaskedHalf& half, const Span& cols) {
    product.band = {tiling_.depth, half.position - cols.first,
                    scope_.pass.windowed * scope_.target.graph.windows.positions};
    scope_.matmul(product, half.tokens, tiling_.depth);
  }

  // A token's heads are the blocks of one row, and all its blocks of the mask are the same bytes.
  void apply_mask(const MaskedHalf& half, const Span& cols) {
    const std::int64_t pitch = tiling_[BufferUse::kScores].pitch;
    const OperandOf<Expr> scores{rows_of(BufferUse::kScores, half.first_token).address,
                                 DataType::kFp32, tiling_.depth * pitch, cols.count, pitch};
    const Buffer& rows = tiling_[BufferUse::kSecondInput];
    const OperandOf<Expr> mask{
        slot_address(rows) + half.first_token * rows.pitch + cols.first * op_.mask.bytes(1),
        op_.mask.format.type, rows.pitch, cols.count};
    program_.vector(Opcode::kMask,
                    {half.tokens.count, cols.count * tiling_.depth, scores, scores, mask});
  }

  void soften(const MaskedHalf& half, const Span& cols) {
    VectorOf<Expr> command{half.tokens.count * tiling_.depth,
                           cols.count,
                           weights(half),
                           rows_of(BufferUse::kScores, half.first_token),
                           rows_of(BufferUse::kState, half.first_token),
                           rows_of(BufferUse::kSums, half.first_token),
                           cache_.head_dim,
                           cols.first};
    command.alpha = float_field(op_.inner.scale);
    command.beta = float_field(op_.inner.softcap);
    program_.vector(Opcode::kSoftmaxStep, command);
  }

  OperandOf<Expr> rows_of(BufferUse use, std::int64_t token,
                          DataType type = DataType::kFp32) const {
    const Buffer& buffer = tiling_[use];
    return {slot_address(buffer) + token * tiling_.depth * buffer.pitch, type, buffer.pitch};
  }

  // They replace their scores.
  OperandOf<Expr> weights(const MaskedHalf& half) const {
    return rows_of(BufferUse::kScores, half.first_token, op_.inner.queries.format.type);
  }

  OperandOf<Expr> stacked(const Expr& slot, std::int64_t token) const {
    const Buffer& buffer = tiling_[BufferUse::kInput];
    return op_.inner.queries.format.operand(slot_address(buffer, slot) + token * buffer.pitch,
                                            op_.inner.queries.bytes(cache_.head_dim));
  }

  const MaskedAttention& op_;
  const Tiling& tiling_;
  OperatorScope& scope_;
  Program& program_;
  const CacheShape& cache_;
  SmartMaskLayout layout_;
  TileAccess queries_, output_;
  QueueId loader_;
  Ring& ring_;
  Ring& mask_ring_;
  QueueLink softened_;
};

}  // namespace

void schedule(const MaskedAttention& op, const Tiling& tiling, OperatorScope& scope) {
  MaskedAttentionSchedule(op, tiling, scope).emit();
}

}  // namespace vp_npu

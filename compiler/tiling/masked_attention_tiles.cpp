// A tile is `rows` tokens of `depth` query heads against `cols` columns of the mask. A stream slot
// holds those columns' keys and values, and the tokens' whole rows of the mask stay for all heads.
#include <algorithm>

#include "compiler/memory/smart_mask_layout.hpp"
#include "compiler/tiling/attention_tiles.hpp"
#include "compiler/tiling/operator_tiles.hpp"
#include "models/arch/isa/vector_operands.hpp"

namespace vp_npu {
namespace {

void size_buffers(const MaskedAttention& op, const CacheShape& cache, Tiling& tiling) {
  size_attention_buffers(op.inner, cache, tiling);
  tiling[BufferUse::kSecondInput] = {tiling.rows,
                                     spread_pitch(op.mask.bytes(op.mask.cols), tiling.rows)};
}

void offer_rows(const MaskedAttention& op, const Offering& to, Tiling tiling) {
  const std::int64_t tokens = ceil_div(to.context.phase.pass_tokens, tiling.token_ways);
  const auto size = [&](Tiling& sized) { size_buffers(op, to.context.graph.cache, sized); };
  for (tiling.slots = 1; tiling.slots <= 2; ++tiling.slots) {
    if (!fit_rows(tiling, tokens, to.room, size)) return;
    for (tiling.halves = 1; tiling.halves <= std::min<std::int64_t>(2, tiling.rows);
         ++tiling.halves)
      to.offer(tiling);
  }
}

class MaskedAttentionCost {
 public:
  MaskedAttentionCost(const MaskedAttention& op, const Tiling& tiling, const TilingContext& context)
      : op_(op),
        tiling_(tiling),
        context_(context),
        cache_(context.graph.cache),
        layout_(cache_, context.phase.pass_tokens),
        tally_(context.costs, context.mac_cols),
        head_tiles_(op.inner.queries.cols / cache_.head_dim / tiling.depth),
        own_head_tiles_(ceil_div(head_tiles_, context.cores / tiling.token_ways)),
        head_cores_(static_cast<double>(head_tiles_) / own_head_tiles_) {}

  Cost total() {
    const Phase& phase = context_.phase;
    for_each_size(phase.pass_tokens, tiling_.rows * tiling_.token_ways, [&](auto all, auto count) {
      const std::int64_t tokens = std::min(all, tiling_.rows);
      const Times masks{static_cast<double>(count * phase.sequences), head_cores_ * all / tokens};
      const Times tiles{masks.count * own_head_tiles_, masks.cores};
      serial_ns_ += tally_.transfer(loader(), Direction::kRead,
                                    context_.tile_shape(op_.mask, tokens, op_.mask.cols), masks);
      start_and_end(tokens, tiles);
      for_each_size(layout_.positions, tiling_.cols, [&](auto cols, auto widths) {
        load_cached(cols, {tiles.count * widths, head_cores_});
        attend(tokens, cols, tiles.count * widths);
      });
      for_each_size(phase.pass_tokens, tiling_.cols, [&](auto cols, auto widths) {
        stream_ns_ +=
            tally_.stream(context_.dma, context_.tile_shape(op_.inner.keys, cols, cache_.head_dim),
                          {2 * tiles.count * widths, head_cores_});
        attend(tokens, cols, tiles.count * widths);
      });
    });
    return tally_.cost(serial_ns_, std::min(stream_ns_, serial_ns_) / steps_);
  }

 private:
  QueueId loader() const { return context_.dma.load(tiling_.slots > 1); }
  Operand own() const { return op_.inner.queries.format.operand(); }

  void start_and_end(std::int64_t tokens, Times tiles) {
    const std::int64_t cols = tiling_.depth * cache_.head_dim;
    const Shape queries = context_.tile_shape(op_.inner.queries, tokens, cols);
    double moves_ns = context_.staged(op_.inner.queries)
                          ? tally_.transfer(loader(), Direction::kRead, queries, tiles)
                          : tally_.copy(loader(), queries, tiles.count);
    moves_ns += context_.deliver(tally_, op_.inner.out, tokens, cols, tiles);
    if (tiling_.slots == 1 || context_.dma.stores_block_loads()) serial_ns_ += moves_ns;
    serial_ns_ +=
        tally_.vector(Opcode::kSoftmaxEnd,
                      {tokens * tiling_.depth, cache_.head_dim, own(), fp32_, fp32_}, tiles.count);
  }

  void load_cached(std::int64_t cols, Times times) {
    const auto load = [&](const Shape& shape) {
      if (!shape.empty()) stream_ns_ += tally_.stream(context_.dma, shape, times);
    };
    load({cols * layout_.element_bytes, cache_.head_dim, layout_.key_pitch});
    load({cols * layout_.scale_bytes});
    load({cols * layout_.value_pitch});
    load({cols * layout_.scale_bytes});
  }

  void attend(std::int64_t tokens, std::int64_t cols, double steps) {
    const std::int64_t halves = std::min(tiling_.halves, tokens);
    const std::int64_t rows = ceil_div(tokens, halves) * tiling_.depth;
    const double count = steps * halves;
    const Operand cached = typed(cache_.format.type);
    Vector softmax{rows, cols, own(), fp32_, fp32_, fp32_, cache_.head_dim, 1};
    softmax.beta = float_field(op_.inner.softcap);
    const double mac_ns =
        tally_.matmul({rows, cols, cache_.head_dim, fp32_, own(), cached}, count) +
        tally_.matmul({rows, cache_.head_dim, cols, fp32_, own(), cached, 1}, count);
    const double vector_ns =
        tally_.vector(Opcode::kMask, {rows, cols, fp32_, fp32_, op_.mask.format.operand()}, count) +
        tally_.vector(Opcode::kSoftmaxStep, softmax, count);
    // Two halves overlap in all but the first scores and the last sums of a step.
    serial_ns_ += halves == 1 ? mac_ns + vector_ns : std::max(mac_ns, vector_ns + mac_ns / 2);
    steps_ += steps;
  }

  const MaskedAttention& op_;
  const Tiling& tiling_;
  const TilingContext& context_;
  const CacheShape& cache_;
  SmartMaskLayout layout_;
  Tally tally_;
  std::int64_t head_tiles_;
  std::int64_t own_head_tiles_;
  double head_cores_;
  Operand fp32_ = typed(DataType::kFp32);
  double serial_ns_ = 0, stream_ns_ = 0, steps_ = 0;
};

}  // namespace

void offer_tilings(const MaskedAttention& op, const Offering& to) {
  const TilingContext& context = to.context;
  const CacheShape& cache = context.graph.cache;
  const std::int64_t tokens = context.phase.pass_tokens;
  const std::int64_t group = op.inner.heads_per_kv_head;
  for (const std::int64_t cols :
       tile_sizes(std::max(tokens, cache.positions - tokens), context.mac_cols)) {
    const std::int64_t slot_bytes = 2 * cache.format.bytes(cols * cache.head_dim);
    if (slot_bytes > to.room.slot_bytes) return;
    for (const std::int64_t ways : context.token_ways(tokens)) {
      // A token's scores are one row of a MASK command.
      for (std::int64_t heads = 1; heads <= group && heads * cols <= kLargestTile; ++heads) {
        if (group % heads == 0) offer_rows(op, to, {1, cols, heads, 1, ways, slot_bytes});
      }
    }
  }
}

Cost cost_of(const MaskedAttention& op, const Tiling& tiling, const TilingContext& context,
             Pass /*pass*/) {
  return MaskedAttentionCost(op, tiling, context).total();
}

}  // namespace vp_npu

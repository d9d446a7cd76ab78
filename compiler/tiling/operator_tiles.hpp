// For each kind of operator: the tilings worth trying, and what one costs on the busiest core.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "compiler/graph/graph.hpp"
#include "compiler/memory/activation_plan.hpp"
#include "compiler/tiling/phase.hpp"
#include "compiler/tiling/tally.hpp"
#include "compiler/tiling/tiling.hpp"

namespace vp_npu {

// The tokens that go through the graph together, and how many the cache holds before them.
struct Pass {
  std::int64_t tokens;
  std::int64_t position;
};

// The SRAM that an operator may use.
struct Room {
  std::int64_t slot_bytes;
  std::int64_t scratch_bytes;
};

struct TilingContext {
  const Graph& graph;
  const WeightImage& weights;
  const Phase& phase;
  const ActivationPlan& activations;
  const CostModel& costs;
  DmaRoles dma;
  std::int64_t cores;
  std::int64_t mac_cols;
  std::int64_t weight_cache_bytes;

  // Whether the view's tiles travel between a buffer and DRAM, or other cores.
  bool staged(const View& view) const { return view.exists() && !activations.in_sram(view); }
  // Whether a result needs the DMA: to DRAM, or to the other cores' copies of it.
  bool delivers(const View& out) const { return staged(out) || cores > 1; }
  // Whether each of the view's rows belongs to a sequence of its own, and so lies apart.
  bool is_by_sequence(const View& view) const {
    return phase.sequences > 1 && view.is_by_position();
  }

  // A tile of the view, as DRAM sees it.
  Shape tile_shape(const View& view, std::int64_t rows, std::int64_t cols) const;
  double fetch(Tally& tally, QueueId queue, const View& view, std::int64_t rows, std::int64_t cols,
               Times times) const;
  double deliver(Tally& tally, const View& out, std::int64_t rows, std::int64_t cols,
                 Times times) const;

  // The ways to divide so many tokens among the cores.
  std::vector<std::int64_t> token_ways(std::int64_t tokens) const;
};

// It passes over the tilings that do not fit the room.
using Offer = std::function<void(const Tiling&)>;

struct Offering {
  const TilingContext& context;
  Pass pass;
  Room room;
  Offer offer;
};

void offer_tilings(const Embedding& op, const Offering& to);
void offer_tilings(const Projection& op, const Offering& to);
void offer_tilings(const Rowwise& op, const Offering& to);
void offer_tilings(const Attention& op, const Offering& to);
void offer_tilings(const Sampling& op, const Offering& to);
void offer_tilings(const MaskWrite& op, const Offering& to);
void offer_tilings(const MaskedAttention& op, const Offering& to);
void offer_tilings(const CacheAppend& op, const Offering& to);
void offer_tilings(const KeyRearrangement& op, const Offering& to);
void offer_tilings(const CacheReorder& op, const Offering& to);
void offer_tilings(const RangeLimit& op, const Offering& to);
void offer_tilings(const Routing& op, const Offering& to);
void offer_tilings(const Mixture& op, const Offering& to);
inline void offer_tilings(const Call& /*op*/, const Offering& to) {
  to.offer({});
}

Cost cost_of(const Embedding& op, const Tiling& tiling, const TilingContext& context, Pass pass);
Cost cost_of(const Projection& op, const Tiling& tiling, const TilingContext& context, Pass pass);
Cost cost_of(const Rowwise& op, const Tiling& tiling, const TilingContext& context, Pass pass);
Cost cost_of(const Attention& op, const Tiling& tiling, const TilingContext& context, Pass pass);
Cost cost_of(const Sampling& op, const Tiling& tiling, const TilingContext& context, Pass pass);
Cost cost_of(const MaskWrite& op, const Tiling& tiling, const TilingContext& context, Pass pass);
Cost cost_of(const MaskedAttention& op, const Tiling& tiling, const TilingContext& context,
             Pass pass);
Cost cost_of(const CacheAppend& op, const Tiling& tiling, const TilingContext& context, Pass pass);
Cost cost_of(const KeyRearrangement& op, const Tiling& tiling, const TilingContext& context,
             Pass pass);
Cost cost_of(const CacheReorder& op, const Tiling& tiling, const TilingContext& context, Pass pass);
Cost cost_of(const RangeLimit& op, const Tiling& tiling, const TilingContext& context, Pass pass);
Cost cost_of(const Routing& op, const Tiling& tiling, const TilingContext& context, Pass pass);
Cost cost_of(const Mixture& op, const Tiling& tiling, const TilingContext& context, Pass pass);
// No choice of the NPU's changes it.
inline Cost cost_of(const Call& /*op*/, const Tiling& /*tiling*/, const TilingContext& /*context*/,
                    Pass /*pass*/) {
  return {};
}

// Rising sizes from 1 to `total`. From `quantum` on they are its multiples, and cut `total` evenly.
std::vector<std::int64_t> tile_sizes(std::int64_t total, std::int64_t quantum = 1,
                                     std::int64_t per_octave = 2);

// The least multiple of `quantum` that cuts `total` into as few tiles as `tile` does.
inline std::int64_t evened(std::int64_t total, std::int64_t tile, std::int64_t quantum = 1) {
  return round_up(ceil_div(total, ceil_div(total, tile)), quantum);
}

// Gives `tiling` the most rows, up to `total`, for which `size_buffers` fits the scratch space.
// Returns whether one row does.
bool fit_rows(Tiling& tiling, std::int64_t total, const Room& room,
              const std::function<void(Tiling&)>& size_buffers);

// Calls `visit(size, count)` for the whole tiles of a dimension, and for the short last one.
template <class Visit>
void for_each_size(std::int64_t total, std::int64_t tile, Visit&& visit) {
  if (total >= tile) visit(tile, total / tile);
  if (total % tile != 0) visit(total % tile, std::int64_t{1});
}

// How many of a pass's sequences attend to one cache: the beams of a stream share its audio.
inline std::int64_t sequences_per_cache(const Attention& op, const Graph& graph,
                                        const Phase& phase) {
  return op.keys.is_cross_cache() && phase.decodes() ? graph.beams : 1;
}

// The command of a row-wise operator, without its operands' places.
template <class V>
VectorOf<V> command_of(const Rowwise& op, const V& rows, const V& cols) {
  VectorOf<V> command{rows, cols};
  if (op.opcode == Opcode::kRotary || op.opcode == Opcode::kRmsNorm) command.width = op.unit_cols;
  if (op.opcode == Opcode::kRotary) command.tail = op.unit_cols - op.b.cols;
  command.alpha = float_field(op.alpha);
  command.beta = float_field(op.beta);
  return command;
}

}  // namespace vp_npu

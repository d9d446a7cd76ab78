// For each kind of operator: the tilings worth trying, and what one costs.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "compiler/graph/graph.hpp"
#include "compiler/memory/activation_plan.hpp"
#include "compiler/tiling/tally.hpp"
#include "compiler/tiling/tiling.hpp"
#include "compiler/weights/weight_image.hpp"

namespace vp_npu {

// The tokens that go through the graph together, and how many the cache holds before them.
struct Pass {
  std::int64_t tokens;
  std::int64_t position;
};

struct TilingContext {
  const Graph& graph;
  const WeightImage& weights;
  const ActivationPlan& activations;
  const CostModel& costs;
  DmaRoles dma;
  std::int64_t mac_rows;
  std::int64_t mac_cols;

  // Whether the view's tiles travel between DRAM and a buffer.
  bool staged(const View& view) const { return view.exists() && !activations.in_sram(view); }

  // A tile of the view, as DRAM sees it.
  Shape tile_shape(const View& view, std::int64_t rows, std::int64_t cols) const;
};

// The first tiling offered is the smallest.
using Offer = std::function<void(const Tiling&)>;

void offer_tilings(const Embedding& op, const TilingContext& context, Pass pass,
                   const Offer& offer);
void offer_tilings(const Projection& op, const TilingContext& context, Pass pass,
                   const Offer& offer);
void offer_tilings(const Rowwise& op, const TilingContext& context, Pass pass, const Offer& offer);
void offer_tilings(const Attention& op, const TilingContext& context, Pass pass,
                   const Offer& offer);
void offer_tilings(const Sampling& op, const TilingContext& context, Pass pass, const Offer& offer);

Cost cost_of(const Embedding& op, const Tiling& tiling, const TilingContext& context, Pass pass);
Cost cost_of(const Projection& op, const Tiling& tiling, const TilingContext& context, Pass pass);
Cost cost_of(const Rowwise& op, const Tiling& tiling, const TilingContext& context, Pass pass);
Cost cost_of(const Attention& op, const Tiling& tiling, const TilingContext& context, Pass pass);
Cost cost_of(const Sampling& op, const Tiling& tiling, const TilingContext& context, Pass pass);

// Rising sizes from 1 to `total`. From `quantum` on they are its multiples, and cut `total` evenly.
std::vector<std::int64_t> tile_sizes(std::int64_t total, std::int64_t quantum = 1);

// Calls `visit(size, count)` for the whole tiles of a dimension, and for the short last one.
template <class Visit>
void for_each_size(std::int64_t total, std::int64_t tile, Visit&& visit) {
  if (total >= tile) visit(tile, total / tile);
  if (total % tile != 0) visit(total % tile, std::int64_t{1});
}

}  // namespace vp_npu

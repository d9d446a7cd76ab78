// In decode the weight cache mirrors one stretch of the weight image for a whole launch.
#pragma once

#include <algorithm>
#include <cstdint>

#include "compiler/tiling/phase.hpp"
#include "compiler/tiling/sharing.hpp"

namespace vp_npu {

// It starts at the first layer that runs, or earlier if the layers leave room. One step alone would
// gain nothing, with beams each step is a launch, and the stages of a pipeline never meet to fill
// it.
inline Range pinned_weights(const Graph& graph, const WeightImage& image, const Phase& phase,
                            std::int64_t cache_bytes) {
  if (!phase.decodes() || phase.tokens < 2 || graph.beams > 1 || phase.stages > 1) return {0, 0};
  const std::int64_t end = image.adapter_offset;
  const std::int64_t bytes = std::min(cache_bytes, end);
  const std::int64_t later_layers = graph.layers - graph.layer_runs.front().first;
  return {std::min(end - later_layers * image.layer_bytes, end - bytes), bytes};
}

// Of a step's weights, over the launch.
inline double pinned_share(const Graph& graph, const WeightImage& image, const Phase& phase,
                           std::int64_t cache_bytes) {
  const std::int64_t unused = (graph.layers - graph.layers_to_run()) * image.layer_bytes;
  const double bytes = static_cast<double>(pinned_weights(graph, image, phase, cache_bytes).count);
  return std::min(1.0, bytes / (image.bytes - unused)) * (phase.tokens - 1) / phase.tokens;
}

}  // namespace vp_npu

// Where a phase keeps its activations. Those whose lives do not overlap share bytes.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/graph/graph.hpp"
#include "models/arch/isa/footprint.hpp"

namespace vp_npu {

struct Placement {
  Space space;
  std::int64_t offset;  // in SRAM, or in the activations region
  std::int64_t rows;
  std::int64_t pitch;
};

struct ActivationPlan {
  std::vector<Placement> placements;  // as in the graph
  std::int64_t sram_bytes = 0;
  std::int64_t dram_bytes = 0;

  bool in_sram(const View& view) const {
    return view.is_activation() && placements[view.index].space == Space::kLocal;
  }
};

// The logits always start the activations region, where the host finds them. All else goes to
// `space`.
ActivationPlan plan_activations(const Graph& graph, std::int64_t tokens, Space space);

}  // namespace vp_npu

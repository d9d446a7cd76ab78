// Where a phase keeps its activations. Those whose lives do not overlap share bytes. One in SRAM
// has a whole copy on every core, or is spread: each core then holds a block of its rows.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/tiling/phase.hpp"
#include "models/arch/isa/footprint.hpp"

namespace vp_npu {

struct Placement {
  Space space;
  std::int64_t offset;  // in SRAM, or in the activations region
  std::int64_t rows;
  std::int64_t pitch;
  std::int64_t core_rows = 0;  // if it is spread
};

struct ActivationPlan {
  std::vector<Placement> placements;  // as in the graph
  std::int64_t sram_bytes = 0;
  std::int64_t dram_bytes = 0;
  std::int64_t passing_cache_offset = 0;  // of one layer's keys and values, if no cache keeps them

  bool is_spread(const View& view) const {
    return view.is_activation() && placements[view.index].core_rows != 0;
  }
  // Whether every core finds all of it in its own.
  bool in_sram(const View& view) const {
    return view.is_activation() && placements[view.index].space == Space::kLocal &&
           !is_spread(view);
  }
};

// The plans worth trying: with no activation in SRAM, and then with ever larger ones while they
// fit. The logits always start the activations region, where the host finds them.
std::vector<ActivationPlan> activation_plans(const Graph& graph, const Phase& phase,
                                             std::int64_t sram_bytes);

// Likewise, with ever larger ones spread over the cores.
std::vector<ActivationPlan> spread_plans(const Graph& graph, const Phase& phase,
                                         std::int64_t sram_bytes, std::int64_t cores);

// A pitch of an odd number of words, so that the rows of a narrow tile start in every bank in turn.
std::int64_t spread_pitch(std::int64_t row_bytes, std::int64_t rows);

}  // namespace vp_npu

// Chooses a phase's tilings together with its split of the SRAM.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/tiling/operator_tiles.hpp"
#include "models/arch/hardware.hpp"

namespace vp_npu {

enum class PhaseKind : std::uint8_t { kPrefill, kDecode };

struct Phase {
  PhaseKind kind;
  TilePolicy policy;
  std::int64_t first_position;
  std::int64_t tokens;
  std::int64_t pass_tokens;

  std::string name() const { return kind == PhaseKind::kPrefill ? "prefill" : "decode"; }
};

// What every phase is compiled from, and for.
struct Target {
  const Graph& graph;
  const WeightImage& weights;
  const Hardware& hardware;
  const CostModel& costs;
};

struct PhasePlan {
  Phase phase;
  ActivationPlan activations;
  std::vector<Tiling> tilings;       // by operator
  std::vector<double> estimates_ms;  // by operator, over the whole phase
  Buffer stream;                     // this and the next are set by the SRAM plan
  std::int64_t sram_bytes = 0;
};

// Throws InputError if the SRAM is too small for any tiling.
PhasePlan search_tilings(const Target& target, const Phase& phase);

}  // namespace vp_npu

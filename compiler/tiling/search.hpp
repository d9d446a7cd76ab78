// Chooses a phase's tilings together with its cores and its split of the SRAM.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/tiling/operator_tiles.hpp"

namespace vp_npu {

// Of the NPU and the DRAM, in one run of a phase.
struct PowerEstimate {
  double time_ns = 0;
  double longest_pass_ns = 0;
  double energy_pj = 0;
  double mean_mw = 0;  // these two err on the high side
  double peak_mw = 0;
};

struct PhasePlan {
  Phase phase;
  std::int64_t cores = 1;
  ActivationPlan activations;
  std::vector<Tiling> tilings;       // by operator
  std::vector<double> estimates_ms;  // by operator, over the whole phase
  double score = 0;                  // what the policy minimises
  bool prefetches = true;            // else each operator has stream slots of its own size
  Buffer stream;                     // this and the next are set by the SRAM plan
  std::int64_t sram_bytes = 0;
  PowerSetting power;  // and these two by the power plan
  PowerEstimate power_estimate;

  // In the stream, which leaves absorbed operators out and starts with "control".
  std::uint16_t operator_id(std::size_t op) const;
};

// It refers to both arguments.
TilingContext context_of(const Target& target, const PhasePlan& plan);

// One run of the operator, and all those of the context's phase.
Cost pass_cost(const Operator& op, const Tiling& tiling, const TilingContext& context, Pass pass);
Cost phase_cost(const Operator& op, const Tiling& tiling, const TilingContext& context);

// None if the SRAM is too small for any tiling.
std::optional<PhasePlan> search_tilings(const Target& target, const Phase& phase);

// An SRAM for which the search succeeds.
std::int64_t sufficient_sram_bytes(const Target& target, const Phase& phase);

}  // namespace vp_npu

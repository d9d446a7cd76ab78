// A component model without its SystemC module: all that hardware files and the compiler need.
#pragma once

#include <functional>

#include "models/arch/cost_model.hpp"
#include "models/arch/hardware.hpp"

namespace vp_npu {

using CostHook = std::function<void(const Parameters&, CostModel&)>;

struct ModelDeclaration {
  ModelInfo info;
  CostHook describe_costs;
};

// The part of the cost model that belongs to no role.
inline CostModel platform_costs(const Hardware& hardware) {
  CostModel costs;
  costs.cycle_ns = 1e3 / hardware.clock_mhz();
  costs.energy = energy_prices(hardware);
  costs.link_latency_cycles = hardware.link_latency_cycles();
  costs.weight_cache_bytes_per_cycle = static_cast<double>(hardware.weight_cache_bytes_per_cycle());
  return costs;
}

}  // namespace vp_npu

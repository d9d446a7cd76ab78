#include "models/common/registry.hpp"

#include <string>

namespace vp_npu {

void Registry::add(Implementation implementation) {
  implementations_.push_back(std::move(implementation));
}

Catalogue Registry::catalogue() const {
  Catalogue catalogue;
  for (const Implementation& implementation : implementations_) {
    catalogue.push_back(implementation.info);
  }
  return catalogue;
}

CostModel Registry::cost_model(const Hardware& hardware) const {
  CostModel costs;
  costs.cycle_ns = 1e3 / hardware.clock_mhz();
  costs.link_latency_cycles = hardware.link_latency_cycles();
  costs.weight_cache_bytes_per_cycle = static_cast<double>(hardware.weight_cache_bytes_per_cycle());
  for (const Role role : kRoles)
    chosen(role, hardware).describe_costs(hardware[role].parameters, costs);
  return costs;
}

const Implementation& Registry::chosen(Role role, const Hardware& hardware) const {
  const std::string& model = hardware[role].model;
  for (const Implementation& implementation : implementations_) {
    if (implementation.info.role == role && implementation.info.name == model)
      return implementation;
  }
  throw InputError({hardware.name, std::string(name_of(role)) + ".model", model},
                   "no such model is registered", "`vp_npu list` shows the models");
}

}  // namespace vp_npu

#include "platform/contract/subject.hpp"

#include <algorithm>

namespace vp_npu::contract {
namespace {

constexpr std::int64_t kLeastSramKb = 512;
constexpr double kLeastDramGb = 0.125;

void change(const Subject& subject, Role role, const std::string& model, const Parameters& changes,
            Hardware& hardware) {
  if (role == subject.role) return;
  for (const ModelInfo& info : subject.registry.catalogue()) {
    if (info.role == role && info.name == model) hardware[role] = default_component(info);
  }
  for (const auto& [name, value] : changes.values) hardware[role].parameters.values[name] = value;
}

}  // namespace

Hardware Subject::with_data(bool moves_data) const {
  Hardware changed = hardware;
  changed.moves_data = moves_data;
  return changed;
}

Hardware Subject::among_ideal_partners() const {
  constexpr std::int64_t kNone = 0;
  constexpr std::int64_t kWide = 65536;
  Hardware ideal = hardware;
  change(*this, Role::kSram, "ideal", {{{"bank_bytes_per_cycle", kWide}}}, ideal);
  change(*this, Role::kDma, "strided", {{{"bytes_per_cycle", kWide}, {"setup_cycles", kNone}}},
         ideal);
  change(*this, Role::kInterconnect, "shared_bus",
         {{{"bytes_per_cycle", static_cast<double>(kWide)}, {"latency_cycles", kNone}}}, ideal);
  change(*this, Role::kDram, "fixed", {{{"latency_ns", 0.0}, {"data_rate_mtps", 1e7}}}, ideal);
  return ideal;
}

Subject subject_of(Role role, const Hardware& hardware, const Registry& registry) {
  Hardware around = default_hardware(registry.catalogue());
  around.name = hardware.name;
  around.origins = hardware.origins;
  around.plugins = hardware.plugins;
  around[role] = hardware[role];
  around.platform.values["clock_mhz"] = kClockMhz;
  Parameters& sram = around[Role::kSram].parameters;
  sram.values["size_kb"] = std::max(sram.integer("size_kb"), kLeastSramKb);
  Parameters& dram = around[Role::kDram].parameters;
  dram.values["capacity_gb"] = std::max(dram.real("capacity_gb"), kLeastDramGb);
  return {role, around, registry};
}

}  // namespace vp_npu::contract

#include "compiler/workload/memory_section.hpp"

#include <array>
#include <cmath>
#include <fmt/core.h>
#include <utility>

#include "models/arch/config/setting_checks.hpp"
#include "models/arch/dram_device.hpp"

namespace vp_npu {
namespace {

constexpr const char* kConflictsKey = "memory.sram_bank_conflicts";

// Workload key, hardware key.
constexpr std::array<std::pair<const char*, const char*>, 5> kHardwareKeys{{
    {"memory.sram_size_kb", "sram.size_kb"},
    {"memory.sram_banks", "sram.banks"},
    {"memory.weight_cache_kb", "weight_cache.size_kb"},
    {kConflictsKey, "sram.model"},
    {"memory.dram_latency_model", "dram.model"},
}};

// Data sheets round bandwidths up: 34.2 GB/s means four channels of LPDDR4-4266, not five.
constexpr double kRateTolerance = 1.01;

std::int64_t max_channels() {
  for (const Parameter& parameter : role_parameters(Role::kDram)) {
    if (parameter.name == "channels") return std::llround(parameter.highest);
  }
  return 0;
}

}  // namespace

std::optional<Setting> as_hardware_setting(const Setting& setting) {
  for (const auto& [workload_key, hardware_key] : kHardwareKeys) {
    if (setting.key != workload_key) continue;
    Setting translated = setting;
    translated.key = hardware_key;
    if (setting.key == kConflictsKey && !setting.is_null()) {
      const bool conflicts = std::get<bool>(checked_value(setting, {setting.key, true}));
      translated.value = std::string(conflicts ? "banked" : "ideal");
    }
    return translated;
  }
  return std::nullopt;
}

void apply_bandwidth(const WorkloadValues& values, HardwareBuilder& builder, Notices& notices) {
  if (!values.has(kBandwidthKey)) return;
  const Setting bandwidth = values.setting(kBandwidthKey);
  for (const char* key : {"dram.device", "dram.channels", "dram.data_rate_mtps"}) {
    const Setting* named = builder.given().find(key);
    if (named == nullptr || named->layer < bandwidth.layer) continue;
    if (!builder.given().notes_overriding(bandwidth.origin)) return;
    notices.push_back(fmt::format("{} overrides {}: the peak is {:g} GB/s", describe(named->origin),
                                  describe(bandwidth.origin), builder.build().peak_dram_gbps()));
    return;
  }

  const Hardware hardware = builder.build();
  const DramDevice& device = dram_device(hardware[Role::kDram].parameters);
  const double total_mtps = values.real(kBandwidthKey) * 1e3 / kChannelBytes;
  const std::int64_t channels =
      std::llround(std::ceil(total_mtps / (device.data_rate_mtps * kRateTolerance)));
  if (channels > max_channels()) {
    throw InputError(bandwidth.origin,
                     fmt::format("this takes over {} channels of {}", max_channels(), device.name),
                     fmt::format("give at most {:g}; the unit is gigabytes a second",
                                 max_channels() * kChannelBytes * device.data_rate_mtps / 1e3));
  }
  const double rate_mtps = total_mtps / channels;
  const Settings chosen{{"dram.channels", channels, bandwidth.origin, bandwidth.layer},
                        {"dram.data_rate_mtps", rate_mtps, bandwidth.origin, bandwidth.layer}};
  for (const Setting& setting : chosen) builder.given().erase(setting.key);
  builder.apply(chosen);
  notices.push_back(fmt::format("{} is modelled as {} channel{} of {} at {:g} MT/s",
                                describe(bandwidth.origin), channels, channels == 1 ? "" : "s",
                                device.name, rate_mtps));
}

void settle_memory_section(const Hardware& hardware, WorkloadValues& values) {
  const Component& sram = hardware[Role::kSram];
  values.settle("memory.sram_size_kb", sram.parameters.integer("size_kb"));
  values.settle("memory.sram_banks", sram.parameters.integer("banks"));
  values.settle("memory.weight_cache_kb", hardware.platform.integer("weight_cache.size_kb"));
  values.settle(kConflictsKey, sram.model != "ideal");
  values.settle("memory.dram_latency_model", hardware[Role::kDram].model);
  values.settle(kBandwidthKey, hardware.peak_dram_gbps());
}

}  // namespace vp_npu

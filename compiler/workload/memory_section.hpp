// The keys of a workload's memory section that describe the hardware.
#pragma once

#include <optional>

#include "compiler/workload/workload_values.hpp"
#include "models/arch/config/hardware_builder.hpp"

namespace vp_npu {

constexpr const char* kBandwidthKey = "memory.dram_bandwidth_gbps";

// The hardware setting that a workload's setting stands for, if it stands for one.
std::optional<Setting> as_hardware_setting(const Setting& setting);

// Chooses channels and a data rate that give the workload's bandwidth, unless the DRAM is named
// in the same or a later layer.
void apply_bandwidth(const WorkloadValues& values, HardwareBuilder& builder, Notices& notices);

// Makes the memory section tell what the hardware is, whichever layer decided.
void settle_memory_section(const Hardware& hardware, WorkloadValues& values);

}  // namespace vp_npu

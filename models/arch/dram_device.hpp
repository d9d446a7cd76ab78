#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "models/arch/config/parameters.hpp"

namespace vp_npu {

constexpr std::int64_t kChannelBytes = 2;

struct DramDevice {
  std::string_view name;
  double data_rate_mtps;
};

// The first is the default.
const std::vector<DramDevice>& dram_devices();

// The device that the DRAM role's parameters name, and the rate that they run it at.
const DramDevice& dram_device(const Parameters& dram);
double data_rate_mtps(const Parameters& dram);

}  // namespace vp_npu

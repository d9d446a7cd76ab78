// What events and time cost at one operating point. A milliwatt is a picojoule a nanosecond.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "models/arch/config/parameters.hpp"
#include "models/arch/isa/formats.hpp"
#include "models/arch/power/operating_points.hpp"

namespace vp_npu {

// The multiplier that a product needs.
enum class MacKind : std::uint8_t { kInt8, kInt16, kFloat16, kFloat32 };

constexpr std::array<std::string_view, 4> kMacKindNames{"int8", "int16", "fp16", "fp32"};

MacKind mac_kind(const Matmul& matmul);

struct EnergyPrices {
  std::array<double, kMacKindNames.size()> mac_pj{};
  double vector_operation_pj = 0;
  double sram_byte_pj = 0;
  double dram_byte_pj = 0;
  double activate_pj = 0;
  double npu_static_mw = 0;
  double dram_background_mw = 0;

  double of(MacKind kind) const { return mac_pj[static_cast<std::size_t>(kind)]; }
  double static_mw() const { return npu_static_mw + dram_background_mw; }
};

// The hardware keys under "power" and "thermal".
std::vector<Parameter> power_parameters();

// The NPU's events scale with the square of the voltage, and its leakage with the voltage.
EnergyPrices energy_prices(const Hardware& hardware, std::int64_t point = 0);

// What the DRAM spends on background traffic.
double traffic_power_mw(const Hardware& hardware);

// Of the NPU and the DRAM while the NPU does nothing at its lowest point. No plan gets below it.
double least_power_mw(const Hardware& hardware);

}  // namespace vp_npu

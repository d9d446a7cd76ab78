// The clocks and voltages that the NPU can run at.
#pragma once

#include <cstdint>
#include <vector>

namespace vp_npu {

struct Hardware;

struct OperatingPoint {
  double clock_mhz = 0;
  double volts = 0;
};

// What SET_OPERATING_POINT asks for. Every launch starts with the default.
struct PowerSetting {
  std::int64_t point = 0;
  std::int64_t dma_mb_per_s = 0;  // for all DMA engines together; 0 for no limit

  bool operator==(const PowerSetting& other) const {
    return point == other.point && dma_mb_per_s == other.dma_mb_per_s;
  }
  bool is_default() const { return *this == PowerSetting(); }
};

// From the fastest, which has the hardware's own clock. Throws InputError if the key is malformed.
std::vector<OperatingPoint> operating_points(const Hardware& hardware);

}  // namespace vp_npu

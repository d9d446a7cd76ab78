// Carries out SET_OPERATING_POINT on the NPU's clock and its interconnect.
#pragma once

#include <systemc>
#include <vector>

#include "models/arch/power/operating_points.hpp"

namespace vp_npu {

class Clock;
class Interconnect;
class Probe;

class PowerControl {
 public:
  PowerControl(const Hardware& hardware, Clock& clock, Interconnect& interconnect, Probe& probe);

  // Gives the time that the supply needs to settle. Throws DeviceFault.
  sc_core::sc_time operator()(const PowerSetting& setting);

 private:
  std::vector<OperatingPoint> points_;
  double switch_us_;
  Clock& clock_;
  Interconnect& interconnect_;
  Probe& probe_;
  PowerSetting setting_;
};

}  // namespace vp_npu

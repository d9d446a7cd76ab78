#include "models/npu/power_control.hpp"

#include <fmt/core.h>

#include "models/arch/fault.hpp"
#include "models/common/clock.hpp"
#include "models/interconnect/interconnect.hpp"
#include "models/probe/probe.hpp"

namespace vp_npu {

PowerControl::PowerControl(const Hardware& hardware, Clock& clock, Interconnect& interconnect,
                           Probe& probe)
    : points_(operating_points(hardware)),
      switch_us_(hardware.platform.real("power.switch_us")),
      clock_(clock),
      interconnect_(interconnect),
      probe_(probe) {}

sc_core::sc_time PowerControl::operator()(const PowerSetting& setting) {
  if (setting.point < 0 || setting.point >= static_cast<std::int64_t>(points_.size())) {
    throw DeviceFault(VP_NPU_FAULT_BAD_COMMAND,
                      fmt::format("this NPU has no operating point {}", setting.point));
  }
  if (setting.dma_mb_per_s < 0)
    throw DeviceFault(VP_NPU_FAULT_BAD_COMMAND, "the limit on the DMA rate is negative");
  if (!(setting == setting_)) {
    setting_ = setting;
    clock_.set_frequency(points_[setting.point].clock_mhz);
    interconnect_.limit_rate(static_cast<double>(setting.dma_mb_per_s) / 1e3);
    probe_.emit(&Listener::operating_point_set, setting, clock_.now_ps());
  }
  return clock_.picoseconds(switch_us_ * 1e6);
}

}  // namespace vp_npu

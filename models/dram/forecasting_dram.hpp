// A DRAM that can tell when a transfer will end, and so need not do the waiting itself.
#pragma once

#include "models/common/forecast.hpp"
#include "models/dram/dram.hpp"

namespace vp_npu {

class ForecastingDram : public Dram {
 protected:
  ForecastingDram(const sc_core::sc_module_name& name, const ComponentContext& context)
      : Dram(name, context), own_clock_(context.clock) {}

 private:
  void take_time(Direction direction, const Region& region, sc_core::sc_time& delay) final {
    Forecast forecast(own_clock_);
    add_to_forecast(direction, region, delay, forecast);
    forecast.sleep(delay);
  }

  // Goes by the forecast's clock.
  void add_to_forecast(Direction direction, const Region& region, sc_core::sc_time& delay,
                       Forecast& forecast) override = 0;

  const Clock& own_clock_;
};

}  // namespace vp_npu

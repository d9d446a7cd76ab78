// An LPDDR controller with channels, banks and refresh.
#include "models/arch/builtin/descriptions.hpp"
#include "models/dram/dram_models.hpp"
#include "models/dram/forecasting_dram.hpp"
#include "models/dram/timing/refresh_schedule.hpp"
#include "models/dram/timing/transfer_timer.hpp"
#include "models/probe/probe.hpp"

namespace vp_npu {
namespace {

class LpddrDram final : public ForecastingDram {
 public:
  LpddrDram(const sc_core::sc_module_name& name, const ComponentContext& context)
      : ForecastingDram(name, context),
        refresh_(dram_config(context.parameters)),
        timer_(dram_config(context.parameters)),
        bursts_(context.probe.counter("dram.bursts")),
        activates_(context.probe.counter("dram.activates")),
        row_hits_(context.probe.counter("dram.row_hits")) {}

 private:
  // The timer and the server count working time, which stands still during a refresh.
  void add_to_forecast(Direction direction, const Region& region, sc_core::sc_time& delay,
                       Forecast& forecast) override {
    const Clock& clock = forecast.clock();
    const double now_ns = refresh_.to_working_ns(clock.to_ns(clock.now()));
    const double start_ns = refresh_.to_working_ns(clock.to_ns(clock.now() + delay));

    const TransferCost cost = timer_.charge(direction, region, now_ns);
    bursts_ += cost.bursts;
    activates_ += cost.activates;
    row_hits_ += cost.bursts - cost.activates;

    Forecast::Leg& leg = forecast.add_leg(server_, now_ns, start_ns, cost.service_ns);
    leg.earliest_ns = start_ns + cost.busy_ns;
    leg.latency_ns = cost.latency_ns;
    leg.refresh = &refresh_;
  }

  RefreshSchedule refresh_;
  TransferTimer timer_;
  SharedServer server_;
  std::int64_t& bursts_;
  std::int64_t& activates_;
  std::int64_t& row_hits_;
};

}  // namespace

Implementation lpddr_dram() {
  return implement<LpddrDram>(describe_lpddr_dram());
}

}  // namespace vp_npu

// A DRAM without structure: a latency, and the peak bandwidth shared among active transfers.
#include "models/arch/builtin/descriptions.hpp"
#include "models/arch/dram_device.hpp"
#include "models/dram/dram_models.hpp"
#include "models/dram/forecasting_dram.hpp"

namespace vp_npu {
namespace {

class FixedLatencyDram final : public ForecastingDram {
 public:
  FixedLatencyDram(const sc_core::sc_module_name& name, const ComponentContext& context)
      : ForecastingDram(name, context),
        latency_ns_(context.parameters.real("latency_ns")),
        ns_per_byte_(1 / peak_gbps(context.parameters)),
        grants_dmi_(context.parameters.flag("dmi")) {}

 private:
  void add_to_forecast(Direction /*direction*/, const Region& region, sc_core::sc_time& delay,
                       Forecast& forecast) override {
    const Clock& clock = forecast.clock();
    const double now_ns = clock.to_ns(clock.now());
    const double service_ns = static_cast<double>(region.shape.bytes()) * ns_per_byte_;
    forecast.add_leg(server_, now_ns, now_ns + clock.to_ns(delay), service_ns).latency_ns =
        latency_ns_;
  }

  bool grants_dmi() const override { return grants_dmi_; }

  double latency_ns_;
  double ns_per_byte_;
  bool grants_dmi_;
  SharedServer server_;
};

}  // namespace

Implementation fixed_latency_dram() {
  return implement<FixedLatencyDram>(describe_fixed_latency_dram());
}

}  // namespace vp_npu

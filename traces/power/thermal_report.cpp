#include "traces/power/thermal_report.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

namespace vp_npu {
namespace {

constexpr int kCurveSteps = 12;
constexpr double kNever = std::numeric_limits<double>::infinity();

// At the limit the device rests between inferences, for as long as keeps it there.
class HeatModel {
 public:
  HeatModel(const Parameters& keys, double active_mw, double idle_mw)
      : ambient_c_(keys.real("thermal.ambient_c")),
        limit_c_(keys.real("thermal.limit_c")),
        kelvin_per_mw_(keys.real("thermal.kelvin_per_watt") / 1e3),
        time_constant_s_(keys.real("thermal.kelvin_per_watt") *
                         keys.real("thermal.joules_per_kelvin")),
        active_mw_(active_mw),
        idle_mw_(std::min(idle_mw, active_mw)) {}

  double time_constant_s() const { return time_constant_s_; }
  double sustainable_mw() const { return (limit_c_ - ambient_c_) / kelvin_per_mw_; }
  double steady_c() const { return ambient_c_ + active_mw_ * kelvin_per_mw_; }

  double seconds_to_limit() const {
    if (active_mw_ <= sustainable_mw()) return kNever;
    return -time_constant_s_ * std::log(1 - sustainable_mw() / active_mw_);
  }

  // The share of the time that it can work for ever.
  double duty() const {
    if (active_mw_ <= sustainable_mw()) return 1;
    if (idle_mw_ >= sustainable_mw()) return 0;
    return (sustainable_mw() - idle_mw_) / (active_mw_ - idle_mw_);
  }

  double temperature_c(double time_s) const {
    const double throttled_s = time_s - seconds_to_limit();
    if (throttled_s <= 0) return approach(ambient_c_, active_mw_, time_s);
    return approach(limit_c_, std::max(sustainable_mw(), idle_mw_), throttled_s);
  }

 private:
  double approach(double from_c, double power_mw, double time_s) const {
    const double to_c = ambient_c_ + power_mw * kelvin_per_mw_;
    return to_c + (from_c - to_c) * std::exp(-time_s / time_constant_s_);
  }

  double ambient_c_, limit_c_, kelvin_per_mw_, time_constant_s_, active_mw_, idle_mw_;
};

}  // namespace

Result report_heat(const Result& result, const Hardware& hardware) {
  const Parameters& keys = hardware.platform;
  const double idle_mw = least_power_mw(hardware) + keys.real("power.platform_mw");
  const double device_mw = result["power"]["device"]["avg_power_mw"];
  const HeatModel heat(keys, device_mw, idle_mw);

  const Result decode = result.contains("/phases/decode/energy_mj"_json_pointer)
                            ? result["phases"]["decode"]
                            : Result();
  const auto tokens_per_s = [&](double duty) {
    return decode.is_null() ? Result()
                            : Result(duty * 1e3 * decode["tokens"].get<double>() /
                                     result["total_ms"].get<double>());
  };
  Result report{{"time_constant_s", heat.time_constant_s()},
                {"sustainable_power_mw", heat.sustainable_mw()},
                {"steady_c", heat.steady_c()},
                {"seconds_to_limit",
                 heat.seconds_to_limit() == kNever ? Result() : Result(heat.seconds_to_limit())},
                {"duty", heat.duty()},
                {"sustained_tokens_per_s", tokens_per_s(heat.duty())},
                {"sustained_decode_tokens_per_s", nullptr}};
  if (!decode.is_null()) {
    const double decode_mw =
        decode["avg_power_mw"].get<double>() + keys.real("power.platform_mw") +
        decode.value("/gpu/energy_mj"_json_pointer, 0.0) * 1e3 / decode["time_ms"].get<double>() +
        (decode["host_utilization"].is_null()
             ? 0
             : decode["host_utilization"].get<double>() * keys.real("power.host_mw"));
    report["sustained_decode_tokens_per_s"] =
        HeatModel(keys, decode_mw, idle_mw).duty() * decode["tokens_per_s"].get<double>();
  }
  for (int step = 0; step <= kCurveSteps; ++step) {
    const double time_s = keys.real("thermal.duration_s") * step / kCurveSteps;
    report["curve"].push_back(
        {{"time_s", time_s},
         {"temperature_c", heat.temperature_c(time_s)},
         {"tokens_per_s", tokens_per_s(time_s < heat.seconds_to_limit() ? 1 : heat.duty())}});
  }
  return report;
}

}  // namespace vp_npu

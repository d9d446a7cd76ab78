#include "traces/result/verdicts.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <map>
#include <nlohmann/json.hpp>

namespace vp_npu {
namespace {

// Of the DRAM's peak, what refresh and latency leave to a stream.
constexpr double kUsableBandwidth = 0.9;

// A limit must lie above the power that it allows, as the planner keeps some back.
constexpr double kPlanningShare = 0.95;
constexpr double kPlanningMw = 6;

std::string faster(double speedup) {
  return speedup < 1.1 ? fmt::format("{:.2g}% faster", 100 * (speedup - 1))
                       : fmt::format("{:.3g} times as fast", speedup);
}

double number(const Result& value) {
  return value.get<double>();
}

// The limit under which the phase could run `speedup` times as fast, at its first operating point.
double power_needed_mw(const Result& phase, double speedup, const Hardware& hardware) {
  const Result& parts = phase["energy_by_component_mj"];
  const double voltage =
      operating_points(hardware).front().volts / number(phase["operating_point"]["volts"]);
  const double npu_mj = number(parts["mac"]) + number(parts["vector"]) + number(parts["sram"]);
  const double events_mj =
      npu_mj * voltage * voltage + number(parts["dram_transfer"]) + number(parts["dram_activate"]);
  return energy_prices(hardware).static_mw() + kPlanningMw +
         1e3 * events_mj * speedup / number(phase["time_ms"]) / kPlanningShare;
}

std::string more_bandwidth(double peak_gbps) {
  return fmt::format(
      "raise the DRAM's peak to about {:.3g} GB/s, or move fewer bytes (narrower weights or KV "
      "cache, a shorter context)",
      peak_gbps);
}

std::string remedy_for_time(const std::string& name, const Result& phase, double speedup,
                            const Result& result, const Hardware& hardware) {
  const double peak_gbps =
      number(phase["dram_utilization"]) * hardware.peak_dram_gbps() * speedup / kUsableBandwidth;
  const Result& point = phase["operating_point"];
  if (point["index"] != 0 || !point["dma_limit_gbps"].is_null()) {
    const Result& limits = result["workload"]["constraints"];
    if (limits.value("max_power_mw", Result()).is_null() &&
        limits.value("thermal_budget_mw", Result()).is_null()) {
      return name +
             " was planned for less power or energy: compile it with this target and min_latency";
    }
    const double power_mw = power_needed_mw(phase, speedup, hardware);
    return fmt::format(
        "{} is slowed to keep the power limits, which win; to be {} it needs "
        "about {:.0f} mW of max_power_mw and {:.0f} mW of thermal_budget_mw{}",
        name, faster(speedup), power_mw, power_mw + hardware.platform.real("power.platform_mw"),
        peak_gbps > hardware.peak_dram_gbps() ? "; also " + more_bandwidth(peak_gbps) : "");
  }

  static const std::map<std::string, const char*> kKeys{
      {"mac", "mac.rows, mac.cols, cores or clock_mhz"},
      {"sustained", "mac.sustained_macs_per_cycle, which caps any array, or cores or clock_mhz"},
      {"vector", "vector.lanes, cores or clock_mhz"},
      {"dma", "dma.bytes_per_cycle or dma.engines"},
      {"sram", "sram.banks or sram.bank_bytes_per_cycle"},
      {"latency", "clock_mhz, or lower the costs of launches and transfers"}};
  const std::string bound = phase["bound"];
  const bool is_capped =
      bound == "mac" && result["hardware"]["mac"].value("sustained_macs_per_cycle", 0.0) != 0;
  const auto keys = kKeys.find(is_capped ? "sustained" : bound);
  return fmt::format("{} is bound by {} and must be {}: {}", name, bound, faster(speedup),
                     keys == kKeys.end() ? more_bandwidth(hardware.peak_dram_gbps() * speedup)
                                         : std::string("raise ") + keys->second);
}

std::string longest_before_decode(const Result& phases) {
  std::string longest;
  for (const auto& [name, phase] : phases.items()) {
    if (name == "decode" || !phase.contains("time_ms")) continue;
    if (longest.empty() || phase["time_ms"] > phases[longest]["time_ms"]) longest = name;
  }
  return longest;
}

class Judge {
 public:
  Judge(const Result& result, const Hardware& hardware) : result_(result), hardware_(hardware) {}

  Result verdicts() && {
    const Result steps = result_.value("/phases/decode/token_ms"_json_pointer, Result::array());
    judge_time("latency_target_ms", "decode",
               steps.empty() ? Result() : *std::max_element(steps.begin(), steps.end()));
    judge_time("ttft_target_ms", longest_before_decode(result_.value("phases", Result::object())),
               result_["ttft_ms"]);
    const Result& power = result_["power"];
    const double least_mw = power["least_power_mw"];
    judge_power("max_power_mw", power["peak_power_mw"], least_mw);
    judge_power("thermal_budget_mw", power["device"]["avg_power_mw"],
                least_mw + hardware_.platform.real("power.platform_mw"));
    return std::move(verdicts_);
  }

 private:
  // Gives the verdict if it is a miss. A constraint without a value is neither met nor missed.
  Result* judge(const char* name, const Result& value) {
    const Result limit = result_.value("/workload/constraints"_json_pointer / name, Result());
    if (limit.is_null()) return nullptr;
    Result& verdict = verdicts_[name];
    verdict = {{"limit", limit},
               {"value", value},
               {"met", value.is_null() ? Result() : Result(value <= limit)}};
    if (value.is_null()) verdict["note"] = "there is no decode step";
    return verdict["met"] == false ? &verdict : nullptr;
  }

  void judge_time(const char* name, const std::string& phase, const Result& value) {
    Result* miss = judge(name, value);
    if (miss == nullptr || phase.empty()) return;
    const double speedup = number(value) / number((*miss)["limit"]);
    (*miss)["remedy"] =
        remedy_for_time(phase, result_["phases"][phase], speedup, result_, hardware_);
  }

  void judge_power(const char* name, const Result& value, double least_mw) {
    Result* miss = judge(name, value);
    if (miss == nullptr) return;
    const bool is_impossible = number((*miss)["limit"]) <= least_mw;
    (*miss)["impossible"] = is_impossible;
    (*miss)["remedy"] =
        is_impossible
            ? fmt::format(
                  "impossible: static power alone is {:.0f} mW at the lowest operating point, so "
                  "no plan can keep it; raise the limit above that, or lower the hardware's "
                  "static power",
                  least_mw)
            : fmt::format(
                  "raise the limit to {:.0f} mW, or compile for a lower one: the plan comes "
                  "from an estimate of the NPU's own work on the declared prompt",
                  number(value) + 1);
  }

  const Result& result_;
  const Hardware& hardware_;
  Result verdicts_ = Result::object();
};

}  // namespace

Result judge_constraints(const Result& result, const Hardware& hardware) {
  return Judge(result, hardware).verdicts();
}

}  // namespace vp_npu

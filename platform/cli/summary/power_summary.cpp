#include "platform/cli/summary/power_summary.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "platform/cli/text_layout.hpp"

namespace vp_npu {
namespace {

std::string point_text(const Result& point) {
  const Result& limit = point["dma_limit_gbps"];
  return fmt::format(
      "{:.0f} MHz, {:.2f} V{}", point["clock_mhz"].get<double>(), point["volts"].get<double>(),
      limit.is_null() ? "" : fmt::format(", DMA paced to {:.3g} GB/s", limit.get<double>()));
}

TextRow phase_row(const std::string& name, const Result& phase) {
  const Result& parts = phase["energy_by_component_mj"];
  const double energy_mj = phase["energy_mj"];
  const double dram_mj = parts["dram_transfer"].get<double>() +
                         parts["dram_activate"].get<double>() +
                         parts["dram_background"].get<double>();
  const Result& each = phase["energy_per_token_mj"];
  return {name,
          energy_text(energy_mj),
          each.is_null() ? "-" : energy_text(each),
          milliwatts_text(phase["avg_power_mw"]),
          energy_mj == 0 ? "-" : percent_text(dram_mj / energy_mj),
          point_text(phase["operating_point"])};
}

std::string heat_text(const Result& result) {
  const Result& heat = result["thermal"];
  const Result& rate = heat["sustained_tokens_per_s"];
  const std::string held =
      rate.is_null()
          ? ""
          : fmt::format(", and holds {} new tokens/s, prefills included", rate_text(rate));
  if (heat["seconds_to_limit"].is_null())
    return fmt::format("it settles at {:.1f} C{}", heat["steady_c"].get<double>(), held);
  return fmt::format("it reaches {} C after {:.0f} s, then works {} of the time{}",
                     result["hardware"]["thermal"]["limit_c"].get<double>(),
                     heat["seconds_to_limit"].get<double>(), percent_text(heat["duty"]), held);
}

std::string value_text(const std::string& name, double value) {
  if (name == "max_power_mw") return "NPU and DRAM peak at " + milliwatts_text(value);
  if (name == "thermal_budget_mw") return "the device averages " + milliwatts_text(value);
  return (name == "ttft_target_ms" ? "the first token takes " : "the slowest decode step takes ") +
         time_text(value);
}

}  // namespace

std::string power_text(const Result& result) {
  std::vector<TextRow> rows{{"phase", "energy", "a token", "power", "in DRAM", "operating point"}};
  for (const auto& [name, phase] : result["phases"].items()) {
    if (phase.contains("energy_mj")) rows.push_back(phase_row(name, phase));
  }
  const Result& power = result["power"];
  return "\nEnergy of the NPU and the DRAM (an estimate)\n" + table_text(rows, "lrrrrl") +
         paragraph_text("  ", fmt::format("The highest average over 10 ms is {}. The whole device "
                                          "averages {}; run without pause, {}.",
                                          milliwatts_text(power["peak_power_mw"]),
                                          milliwatts_text(power["device"]["avg_power_mw"]),
                                          heat_text(result)));
}

std::string constraints_text(const Result& result) {
  std::vector<TextRow> rows;
  std::string remedies;
  for (const auto& [name, verdict] : result["constraints"].items()) {
    const std::string limit = fmt::format("{} = {}", name, verdict["limit"].get<double>());
    if (verdict["met"].is_null()) {
      rows.push_back({limit, verdict["note"]});
      continue;
    }
    const char* word = verdict["met"] == true               ? "met"
                       : verdict.value("impossible", false) ? "IMPOSSIBLE"
                                                            : "MISSED";
    rows.push_back({limit, fmt::format("{}: {}", word, value_text(name, verdict["value"]))});
    if (verdict.contains("remedy"))
      remedies += paragraph_text("  - ", name + ": " + verdict["remedy"].get<std::string>() + ".");
  }
  return rows.empty() ? "" : "\nConstraints\n" + table_text(rows, "ll") + remedies;
}

}  // namespace vp_npu

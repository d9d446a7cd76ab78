#include "platform/cli/summary/gemm_summary.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "platform/cli/text_layout.hpp"

namespace vp_npu {
namespace {

// `figures` are an operator's or the phase's.
TextRow with_figures(TextRow row, const Result& figures) {
  row.insert(row.end(),
             {time_text(figures["time_ms"]), rate_text(figures["tops"]),
              percent_text(figures["mac_utilization"]), percent_text(figures["dram_utilization"]),
              figures["bound"].get<std::string>()});
  return row;
}

std::string isolated_table(const Result& phase) {
  std::vector<TextRow> rows{{"", "time", "TOPS", "MAC use", "DRAM use", "bound"}};
  for (const Result& op : phase["operators"]) {
    if (op["name"] != "control") rows.push_back(with_figures({op["name"]}, op));
  }
  rows.push_back(with_figures({"all"}, phase));
  return "\n" + table_text(rows, "lrrrrl") + "\n  TOPS count two operations for each MAC.\n";
}

}  // namespace

bool is_gemm(const Result& result) {
  return result["phases"].contains("gemm");
}

std::string gemm_table(const Result& result) {
  const Result& phase = result["phases"]["gemm"];
  if (result.contains("graph")) return isolated_table(phase);
  std::vector<TextRow> rows{
      {"", "m", "k", "n", "types", "time", "TOPS", "MAC use", "DRAM use", "bound"}};
  auto op = phase["operators"].begin();  // the first is `control`
  for (const Result& gemm : result["workload"]["gemm"]) {
    // Only an edited stream has fewer.
    if (++op == phase["operators"].end()) break;
    const auto type = [&](const char* key) { return gemm[key].get<std::string>(); };
    rows.push_back(
        with_figures({op->at("name"), gemm["m"].dump(), gemm["k"].dump(), gemm["n"].dump(),
                      fmt::format("{} x {} = {}", type("activation_precision"),
                                  type("weight_precision"), type("output_precision"))},
                     *op));
  }
  rows.push_back(with_figures({"all", "", "", "", ""}, phase));
  return "\n" + table_text(rows, "lrrrlrrrrl") +
         "\n  Types are input x weights = output. TOPS count two operations for each MAC.\n";
}

}  // namespace vp_npu

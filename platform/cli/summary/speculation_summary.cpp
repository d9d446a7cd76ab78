#include "platform/cli/summary/speculation_summary.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "platform/cli/text_layout.hpp"

namespace vp_npu {
namespace {

std::string gain_text(double speedup, double plain_ms) {
  return fmt::format("{:.2f} times as fast, a {} ({} without the draft)", speedup,
                     speedup >= 1 ? "gain" : "LOSS", time_text(plain_ms));
}

}  // namespace

std::string speculation_text(const Result& result) {
  if (!result.contains("speculation")) return "";
  const Result& report = result["speculation"];
  const Result& rate = report["acceptance_rate"];
  std::vector<TextRow> rows{
      {"Acceptance rate", rate.is_null()
                              ? "none was judged"
                              : percent_text(rate) + " of the proposals that follow accepted ones"},
      {"Main model", fmt::format("{} passes, {:.2f} tokens each", report["passes"].dump(),
                                 report["tokens_per_pass"].get<double>())}};
  if (report.contains("decode_speedup")) {
    rows.push_back({"Decode", gain_text(report["decode_speedup"], report["plain_decode_ms"])});
    rows.push_back(
        {"Whole inference", gain_text(report["total_speedup"], report["plain_total_ms"])});
  }
  return "\nSpeculative decoding\n" + table_text(rows, "ll");
}

}  // namespace vp_npu

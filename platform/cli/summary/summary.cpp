#include "platform/cli/summary/summary.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <nlohmann/json.hpp>

#include "platform/cli/console.hpp"
#include "platform/cli/summary/gemm_summary.hpp"
#include "platform/cli/summary/output_summary.hpp"
#include "platform/cli/summary/power_summary.hpp"
#include "platform/cli/summary/setup_summary.hpp"
#include "platform/cli/summary/speculation_summary.hpp"
#include "platform/cli/text_layout.hpp"

namespace vp_npu {
namespace {

constexpr std::size_t kCostliestOperators = 5;
constexpr const char* kMeaningOfUse =
    "  Use is the share of peak: useful MACs for their types, and bytes to or from DRAM.\n";

std::string estimate_text(const Result& phase) {
  return phase["estimate_ms"].is_null() ? "-" : time_text(phase["estimate_ms"]);
}

std::string estimates(const Result& result) {
  std::vector<TextRow> rows{{"phase", "tokens", "estimate", "stream"}};
  for (const auto& [name, phase] : result["phases"].items()) {
    rows.push_back({name, is_gemm(result) ? "-" : phase["tokens"].dump(), estimate_text(phase),
                    size_text(phase["stream_bytes"])});
  }
  return "\nCompiled, not simulated: these are the compiler's estimates.\n" +
         table_text(rows, "lrrr");
}

std::string headline(const Result& result) {
  std::vector<TextRow> rows;
  if (!result["ttft_ms"].is_null())
    rows.push_back({"Time to first token", time_text(result["ttft_ms"])});
  if (result.contains("/output/perplexity"_json_pointer)) {
    const Result& perplexity = result["output"]["perplexity"];
    rows = {{"Perplexity",
             fmt::format("{:.4f} over {} tokens, in windows of {}", perplexity.get<double>(),
                         result["output"]["scored_tokens"].dump(),
                         result["workload"]["prefill"]["prompt_tokens"].dump())}};
  }
  if (result["phases"].contains("decode")) {
    const Result& decode = result["phases"]["decode"];
    const std::int64_t batch = result["workload"]["decode"]["batch"];
    const double rate = decode["tokens_per_s"];
    const double each = decode.value("sequence_tokens_per_s", rate);
    rows.push_back(
        {"Decode",
         batch == 1
             ? fmt::format("{} tokens/s ({} a token)", rate_text(rate), time_text(1e3 / rate))
             : fmt::format("{} tokens/s in all, {} for each of {} sequences ({} a step)",
                           rate_text(rate), rate_text(each), batch, time_text(1e3 / each))});
  }
  rows.push_back({"Whole inference", time_text(result["total_ms"])});
  if (result.contains("realtime_factor")) {
    rows.push_back({"Real-time factor", fmt::format("{:.1f} ({:.4g} s of audio)",
                                                    result["realtime_factor"].get<double>(),
                                                    result["audio_seconds"].get<double>())});
  }
  return "\n" + table_text(rows, "ll");
}

std::string explain_bound(const std::string& bound) {
  static const std::map<std::string, std::string> kMeanings{
      {"mac", "the MAC array: it is in use for longer than anything else"},
      {"vector", "the vector unit: it is in use for longer than anything else"},
      {"dram", "DRAM bandwidth: moving its bytes takes longer than computing on them"},
      {"pacing", "the pacing of DMA, which the compiler chose to keep the power limits"},
      {"dma", "a DMA engine: it moves bytes more slowly than the DRAM could"},
      {"sram", "SRAM bandwidth: the busiest engine spends much of its time waiting for banks"},
      {"latency",
       "latency: nothing is in use for half of the time, as each step waits for the last"}};
  return kMeanings.at(bound);
}

std::string gemms(const Result& result) {
  const Result& phase = result["phases"]["gemm"];
  return gemm_table(result) + kMeaningOfUse +
         fmt::format("  The whole is bound by {}.\n", explain_bound(phase["bound"])) +
         (phase["estimate_ms"].is_null()
              ? ""
              : fmt::format("  The compiler estimated {}.\n", estimate_text(phase)));
}

std::string phases(const Result& result) {
  std::vector<TextRow> rows{{"phase", "tokens", "time", "estimate", "tokens/s", "MAC use",
                             "DRAM use", "DRAM traffic", "bound"}};
  std::string meanings;
  for (const auto& [name, phase] : result["phases"].items()) {
    rows.push_back({name, phase["tokens"].dump(), time_text(phase["time_ms"]), estimate_text(phase),
                    rate_text(phase["tokens_per_s"]), percent_text(phase["mac_utilization"]),
                    percent_text(phase["dram_utilization"]),
                    size_text(phase["dram_read_bytes"].get<double>() +
                              phase["dram_write_bytes"].get<double>()),
                    phase["bound"]});
    meanings += fmt::format("  {} is bound by {}.\n", name, explain_bound(phase["bound"]));
    for (const auto& [key, owner] : {std::pair{"gpu", "GPU"}, std::pair{"host_cpu", "host"}}) {
      if (!phase.contains(key)) continue;
      meanings += fmt::format(
          "  {} of it is the {}'s, in {} hand-overs; the row's use and traffic are the NPU's.\n",
          time_text(phase[key]["time_ms"]), owner, phase[key]["hand_overs"].dump());
    }
  }
  return "\n" + table_text(rows, "lrrrrrrrl") + "\n" + meanings + kMeaningOfUse;
}

std::string costliest_operators(const Result& result) {
  std::vector<TextRow> rows;
  for (const auto& [name, phase] : result["phases"].items()) {
    std::vector<Result> operators = phase["operators"];
    std::stable_sort(operators.begin(), operators.end(),
                     [](const Result& a, const Result& b) { return a["time_ms"] > b["time_ms"]; });
    operators.resize(std::min(operators.size(), kCostliestOperators));
    for (const Result& op : operators) {
      rows.push_back({&op == operators.data() ? name : "", op["name"], time_text(op["time_ms"]),
                      percent_text(op["time_ms"].get<double>() / phase["time_ms"].get<double>()),
                      op["bound"].get<std::string>() + "-bound"});
    }
  }
  return "\nCostliest operators\n" + table_text(rows, "llrrl");
}

std::string findings(const Result& result) {
  std::string text = generated_text(result) + output_tensors_text(result);
  if (result.contains("check")) {
    const Result& hazards = result["check"]["hazards"];
    text += entry_text("Check", hazards == 0 ? "no hazards" : "HAZARDS FOUND: " + hazards.dump());
  }
  return text;
}

std::string closing(const Result& result, const OutputFolder& files) {
  const Result& bytes = result["footprint"];
  const std::string rest =
      is_gemm(result) ? "inputs and outputs"
      : !result["phases"].contains("prefill")
          ? "activations"
          : "KV cache " + size_text(bytes["kv_bytes"]) +
                (bytes["kv_location"] == "sram" ? " (the NPU's is in SRAM)" : "") + ", activations";
  std::string text = entry_text(
      "DRAM",
      fmt::format("{} in all: weights {}, {} {}", size_text(bytes["total_bytes"]),
                  size_text(bytes["weights_bytes"]), rest, size_text(bytes["activations_bytes"])));
  for (const Result& notice : result["notices"])
    text += entry_text(&notice == &result["notices"][0] ? "Notices" : "", notice);
  if (result.contains("trace")) text += entry_text("Traces", result["trace"]["coverage"]);
  text += fmt::format("{:<10}{}\n", "Files", (files.path() / "").string()) +
          entry_text("", fmt::format("{}", fmt::join(files.names(), ", ")));
  const double cpu_ms = 1e3 * result["host"]["cpu_s"].get<double>();
  return text + entry_text("Host", fmt::format("{} of CPU time, {:.0f} MB", time_text(cpu_ms),
                                               result["host"]["peak_rss_mb"].get<double>()));
}

}  // namespace

std::string summary_text(const Result& result, const OutputFolder& files) {
  const bool simulated = result.contains("total_ms");
  const std::string figures = !simulated ? estimates(result)
                              : is_gemm(result)
                                  ? gemms(result) + power_text(result)
                                  : headline(result) + speculation_text(result) + phases(result) +
                                        costliest_operators(result) + power_text(result) +
                                        constraints_text(result) + top_logits_text(result);
  return inert(setup_text(result) + figures + "\n" + findings(result) + closing(result, files));
}

}  // namespace vp_npu

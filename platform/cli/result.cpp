#include "platform/cli/result.hpp"

#include <algorithm>
#include <chrono>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sys/resource.h>

#include "traces/statistics/phase_report.hpp"

namespace vp_npu {
namespace {

constexpr int kFormat = 1;

const auto process_start = std::chrono::steady_clock::now();

Result footprint(const DramPlan& dram) {
  return {{"weights_bytes", dram[RegionId::kWeights].bytes},
          {"kv_bytes", dram[RegionId::kKvCache].bytes},
          {"activations_bytes", dram[RegionId::kActivations].bytes},
          {"total_bytes", dram.bytes()}};
}

// A constraint without a value is neither met nor missed.
Result judge(const Constraints& limits, const Result& result) {
  Result verdicts = Result::object();
  const auto add = [&](const char* name, const std::optional<double>& limit, const Result& value,
                       const char* why_none) {
    if (!limit) return;
    verdicts[name] = {{"limit", *limit},
                      {"value", value},
                      {"met", value.is_null() ? Result() : Result(value <= *limit)}};
    if (value.is_null()) verdicts[name]["note"] = why_none;
  };
  const Result steps = result.value("/phases/decode/token_ms"_json_pointer, Result::array());
  add("latency_target_ms", limits.latency_target_ms,
      steps.empty() ? Result() : *std::max_element(steps.begin(), steps.end()),
      "there is no decode step");
  add("ttft_target_ms", limits.ttft_target_ms, result["ttft_ms"], "");
  add("max_power_mw", limits.max_power_mw, {}, "not yet evaluated");
  add("thermal_budget_mw", limits.thermal_budget_mw, {}, "not yet evaluated");
  return verdicts;
}

double seconds(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

// getrusage would count the memory of the program that started this one too.
double peak_resident_kb(const rusage& usage) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  double kilobytes = 0;
  return status >> kilobytes ? kilobytes : static_cast<double>(usage.ru_maxrss);
}

}  // namespace

Result describe_compiled(const Configuration& configuration, const Context& context) {
  Result result{{"format", kFormat},
                {"mode", configuration.hardware.moves_data ? "functional, exact" : "timing, exact"},
                {"notices", configuration.notices},
                {"footprint", footprint(context.dram)},
                {"workload", Result::parse(configuration.resolved_workload)},
                {"hardware", Result::parse(configuration.resolved_hardware)},
                {"peak_dram_gbps", configuration.hardware.peak_dram_gbps()}};
  for (const CompiledPhase& phase : context.phases) {
    result["phases"][phase.name] = {
        {"tokens", phase.tokens(configuration.workload)},
        {"estimate_ms", phase.estimate_ms ? Result(*phase.estimate_ms) : Result()},
        {"stream_bytes", phase.stream.size()}};
  }
  return result;
}

void add_outcome(const InferenceOutcome& outcome, const Configuration& configuration,
                 const Context& context, Result& result) {
  for (std::size_t index = 0; index < outcome.phases.size(); ++index) {
    const CompiledPhase& phase = context.phases[index];
    const std::int64_t tokens = index == 0 ? outcome.prefilled_tokens : outcome.tokens.size();
    const PhaseFacts facts{tokens, outcome.host_times[index]};
    if (phase.estimate_ms && tokens != phase.tokens(configuration.workload)) {
      result["phases"][phase.name]["estimate_ms"] =
          *phase.estimate_ms * tokens / phase.tokens(configuration.workload);
    }
    result["phases"][phase.name].update(
        report_phase(outcome.phases[index], facts, configuration.hardware));
  }
  result["ttft_ms"] = to_ms(outcome.time_to_first_token);
  result["total_ms"] = to_ms(outcome.total_time);
  result["constraints"] = judge(configuration.workload.constraints, result);
}

void add_host_usage(Result& result) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - process_start;
  result["host"] = {{"cpu_s", seconds(usage.ru_utime) + seconds(usage.ru_stime)},
                    {"wall_s", wall.count()},
                    {"peak_rss_mb", peak_resident_kb(usage) / kKiB}};
}

bool misses_a_constraint(const Result& result) {
  const Result& verdicts = result["constraints"];
  return std::any_of(verdicts.begin(), verdicts.end(),
                     [](const Result& verdict) { return verdict["met"] == false; });
}

std::string result_text(const Result& result) {
  // Notices may quote file names, which need not be UTF-8.
  return result.dump(2, ' ', false, Result::error_handler_t::replace) + '\n';
}

}  // namespace vp_npu

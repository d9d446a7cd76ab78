#include "traces/result/run_result.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "traces/power/energy_report.hpp"
#include "traces/power/thermal_report.hpp"
#include "traces/result/verdicts.hpp"
#include "traces/statistics/phase_report.hpp"
#include "traces/timeline/trace_recorder.hpp"

namespace vp_npu {
namespace {

bool used_dmi(const PhaseStatistics& phase) {
  const auto bytes = phase.counters.find("memory.dmi_bytes");
  return bytes != phase.counters.end() && bytes->second != 0;
}

void add_extrapolation(const Extrapolation& sampled, Result& result) {
  result["mode"] = "timing, extrapolated";
  result["extrapolation"] = {{"launches", sampled.launches},
                             {"simulated_commands", sampled.simulated_commands},
                             {"simulated_ms", to_ms(sampled.simulated_time)},
                             {"simulated_share", static_cast<double>(sampled.simulated_commands) /
                                                     static_cast<double>(sampled.commands)}};
  result["power"]["peak_end_ms"] = nullptr;
}

}  // namespace

Result describe(const GpuWork& work) {
  return {{"hand_overs", work.hand_overs},
          {"time_ms", to_ms(work.time)},
          {"macs", work.macs},
          {"dram_bytes", work.dram_bytes},
          {"energy_mj", work.energy_mj}};
}

void add_measures(const RunMeasures& run, const Hardware& hardware, Result& result) {
  for (std::size_t index = 0; index < run.phases.size(); ++index) {
    Result& phase = result["phases"][run.phases[index].name];
    const std::int64_t tokens = run.phases[index].name == "decode"    ? run.tokens.size()
                                : run.phases[index].name == "encoder" ? run.encoded_positions
                                                                      : run.prefilled_tokens;
    // A step costs as much when some of its sequences have ended.
    const std::int64_t worked = run.phases[index].name == "decode"
                                    ? run.phases[index].step_times.size() *
                                          result.value("/workload/decode/batch"_json_pointer, 1)
                                    : tokens;
    if (phase.contains("estimate_ms") && phase["estimate_ms"].is_number() &&
        phase["tokens"].is_number() && phase["tokens"] != worked) {
      phase["estimate_ms"] =
          phase["estimate_ms"].get<double>() * worked / phase["tokens"].get<std::int64_t>();
    }
    const PhaseFacts facts{tokens, run.host_times.empty() ? 0 : run.host_times[index]};
    phase.update(report_phase(run.phases[index], facts, hardware));
    add_energy(run.phases[index], tokens, hardware, phase);
    // With experts the sequencer waits within a prefill's chunks too, and those are no tokens.
    if (run.phases[index].name == "prefill") {
      for (const char* key : {"token_ms", "token_energy_mj", "sequence_tokens_per_s"})
        phase.erase(key);
    }
    if (run.host_times.empty()) phase["host_utilization"] = nullptr;
  }
  for (const auto& [phase, work] : run.gpu_work) result["phases"][phase]["gpu"] = describe(work);
  for (const auto& [phase, work] : run.host_work)
    (result["phases"][phase]["host_cpu"] = describe(work)).erase("energy_mj");
  result["ttft_ms"] = to_ms(run.time_to_first_token);
  if (result.contains("/phases/gemm"_json_pointer)) {
    Result& gemm = result["phases"]["gemm"];
    gemm["tokens"] = gemm["tokens_per_s"] = gemm["energy_per_token_mj"] = nullptr;
    result["ttft_ms"] = nullptr;
  }
  if (result.contains("graph") && !result.contains("/phases/prefill"_json_pointer))
    result["ttft_ms"] = nullptr;
  result["total_ms"] = to_ms(run.total_time);
  if (run.audio_seconds != 0) {
    result["audio_seconds"] = run.audio_seconds;
    result["realtime_factor"] = 1e3 * run.audio_seconds / to_ms(run.total_time);
  }
  result["power"] = report_power(run, hardware);
  if (run.extrapolation) add_extrapolation(*run.extrapolation, result);
  result["thermal"] = report_heat(result, hardware);
  result["constraints"] = judge_constraints(result, hardware);
  if (std::any_of(run.phases.begin(), run.phases.end(), used_dmi)) {
    result["notices"].push_back(
        "the NPU used DMI, which bypassed the memory's timing and all contention; the hardware key "
        "lt.dmi=false turns it off");
  }
}

void add_trace_summary(const TraceSummary& traced, Result& result) {
  result["trace"] = {{"commands_traced", traced.commands_traced},
                     {"commands_total", traced.commands_total},
                     {"coverage", traced.coverage}};
}

std::string result_text(const Result& result) {
  // Notices may quote file names, which need not be UTF-8.
  return result.dump(2, ' ', false, Result::error_handler_t::replace) + '\n';
}

}  // namespace vp_npu

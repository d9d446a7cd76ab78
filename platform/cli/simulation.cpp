#include "platform/cli/simulation.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include "platform/cli/console.hpp"
#include "platform/cli/progress_bar.hpp"
#include "traces/check/hazard_monitor.hpp"
#include "traces/timeline/trace_recorder.hpp"

namespace vp_npu {

std::vector<std::uint32_t> choose_prompt(const Options& options, Configuration& configuration) {
  const std::int64_t vocabulary = configuration.workload.model.vocab_size;
  std::vector<std::uint32_t> prompt;
  for (const std::int64_t id : options.prompt_ids) {
    if (id >= vocabulary) {
      throw InputError({"--prompt-ids", std::to_string(id)}, "the vocabulary has no such token",
                       fmt::format("use ids below {}", vocabulary));
    }
    prompt.push_back(id);
  }
  if (!prompt.empty()) return prompt;

  for (std::int64_t id = 1; id <= configuration.workload.prompt_tokens; ++id)
    prompt.push_back(id % vocabulary);
  if (configuration.hardware.moves_data && options.subcommand != Subcommand::kCompile) {
    configuration.notices.emplace_back(
        "the prompt is assumed to count 1, 2, 3 and so on; --prompt-ids gives another");
  }
  return prompt;
}

std::optional<std::string> simulate(const Job& job, const std::vector<std::uint32_t>& prompt,
                                    const Registry& registry, const Options& options,
                                    OutputFolder& files, Result& result) {
  Inference inference{job.context, job.configuration.workload, prompt, job.write_weights};

  std::optional<TraceRecorder> recorder;
  if (options.vcd || options.perfetto) {
    const TraceOptions traces{options.vcd ? files.stage(kVcdFile) : "",
                              options.perfetto ? files.stage(kPerfettoFile) : "", options.window};
    inference.listeners.push_back(&recorder.emplace(traces));
  }
  HazardMonitor monitor;
  if (options.check) inference.listeners.push_back(&monitor);
  ProgressBar progress(job.configuration.workload, job.context);
  if (isatty(STDERR_FILENO) != 0 && options.log_level >= LogLevel::kInfo)
    inference.listeners.push_back(&progress);

  const InferenceOutcome outcome = run_inference(inference, job.configuration.hardware, registry);
  if (!outcome.fault) add_outcome(outcome, job.configuration, job.context, result);
  if (options.check) {
    result["check"] = {{"hazards", monitor.count()}, {"findings", monitor.findings()}};
    for (const std::string& finding : monitor.findings())
      log_line(options, LogLevel::kError, finding);
  }
  if (recorder) {
    const TraceSummary traced = recorder->finish();
    result["trace"] = {{"commands_traced", traced.commands_traced},
                       {"commands_total", traced.commands_total},
                       {"coverage", traced.coverage}};
    if (traced.commands_traced == 0)
      log_line(options, LogLevel::kWarning, "no command fell within the trace window");
  }
  return outcome.fault;
}

}  // namespace vp_npu

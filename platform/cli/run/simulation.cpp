#include "platform/cli/run/simulation.hpp"

#include <nlohmann/json.hpp>
#include <unistd.h>

#include "platform/cli/console.hpp"
#include "platform/cli/files/earlier_output.hpp"
#include "platform/cli/job/end_tensors.hpp"
#include "platform/cli/run/generation.hpp"
#include "platform/cli/run/progress_bar.hpp"
#include "platform/cli/run/run_traces.hpp"
#include "platform/cli/run/speculation_report.hpp"
#include "platform/tensors/dump_folder.hpp"
#include "platform/tensors/dump_writer.hpp"
#include "traces/check/hazard_monitor.hpp"
#include "traces/report/run_report.hpp"

namespace vp_npu {

namespace {

TensorSink dump_sink(const TensorSelection& selection, OutputFolder& files) {
  for (const std::string& name : earlier_dump(files)) files.retire(name);
  return {[&selection](const TensorId& id) { return selection.contains(id); },
          [writer = DumpWriter(files.stage_folder(kDumpFolder))](
              const TensorId& id, const Tensor& tensor) { writer.append(id, tensor); }};
}

// The usual window is shared out among phases that a graph without tokens does not have.
TraceWindow window_of(const Job& job, const Options& options) {
  TraceWindow window = options.window;
  if (!job.configuration.workload.has_tokens && window.phase.empty() && !window.time_ps)
    window.phase = job.context.phases.front().name;
  return window;
}

}  // namespace

void report_hazards(const HazardMonitor& npu, const HazardMonitor& gpu, const Options& options,
                    Result& result) {
  std::vector<std::string> findings = npu.findings();
  findings.insert(findings.end(), gpu.findings().begin(), gpu.findings().end());
  result["check"] = {{"hazards", npu.count() + gpu.count()}, {"findings", findings}};
  for (const std::string& finding : findings) log_line(options, LogLevel::kError, finding);
}

std::optional<std::string> simulate(const Job& job, Inference inference, const Registry& registry,
                                    const Options& options, OutputFolder& files, RunReport& report,
                                    Result& result) {
  const bool speculates = inference.workload.speculation.has_value();
  const std::vector<double> plain_ms =
      speculates ? plain_steps_ms(inference, job.configuration.hardware, registry)
                 : std::vector<double>();
  std::optional<Generation> generation;
  if (job.write_weights && inference.workload.has_tokens)
    generation.emplace(job, options, inference);
  if (options.dump) inference.tensor_sinks.push_back(dump_sink(*options.dump, files));

  std::optional<RunTraces> recorder;
  if (options.vcd || options.perfetto)
    inference.listeners.push_back(&recorder.emplace(options, window_of(job, options), files));
  HazardMonitor monitor;
  HazardMonitor gpu_monitor;
  if (options.check) {
    inference.listeners.push_back(&monitor);
    inference.gpu_monitor = &gpu_monitor;
  }
  inference.listeners.push_back(&report);
  ProgressBar progress(inference, /*shows_decode=*/!generation || !generation->prints_text());
  if (isatty(STDERR_FILENO) != 0 && !inference.is_sampled && options.log_level >= LogLevel::kInfo)
    inference.listeners.push_back(&progress);

  const InferenceOutcome outcome = run_inference(inference, job.configuration.hardware, registry);
  if (!outcome.fault) add_measures(outcome, job.configuration.hardware, result);
  if (!outcome.fault && speculates) add_speculation(outcome, plain_ms, result);
  if (generation) generation->finish(outcome, result);
  if (!outcome.outputs.empty()) write_output_tensors(job, outcome.outputs, options, files, result);
  if (options.check) report_hazards(monitor, gpu_monitor, options, result);
  if (recorder) {
    const TraceSummary traced = recorder->complete();
    add_trace_summary(traced, result);
    if (inference.is_sampled)
      result["trace"]["coverage"] = "The traces show the samples. " + traced.coverage;
    if (traced.commands_traced == 0)
      log_line(options, LogLevel::kWarning, "no command fell within the trace window");
  }
  return outcome.fault;
}

}  // namespace vp_npu

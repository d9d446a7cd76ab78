#include <fmt/core.h>
#include <fstream>
#include <nlohmann/json.hpp>

#include "compiler/artefacts/planned_result.hpp"
#include "compiler/graph_file/writer.hpp"
#include "models/arch/config/format_versions.hpp"
#include "models/npu/builtin_models.hpp"
#include "platform/cli/console.hpp"
#include "platform/cli/files/earlier_output.hpp"
#include "platform/cli/job/artefacts.hpp"
#include "platform/cli/job/end_tensors.hpp"
#include "platform/cli/job/requested_values.hpp"
#include "platform/cli/run/simulation.hpp"
#include "platform/cli/subcommands.hpp"
#include "platform/cli/summary/summary.hpp"
#include "platform/cli/text_layout.hpp"
#include "platform/tensors/dump_folder.hpp"
#include "traces/report/page.hpp"
#include "traces/report/run_report.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;

fs::path output_path(const Options& options, const Workload& workload) {
  return options.out.empty() ? fs::path("out") / workload.name : options.out;
}

// Without our context, the names of streams and plans are not ours to remove.
void retire_earlier_run(const Options& options, OutputFolder& files) {
  retire_result(files);
  // Not among the result's notices, which do not depend on what the folder held.
  if (!options.dump && !earlier_dump(files).empty()) {
    log_line(options, LogLevel::kInfo,
             fmt::format("{} is from an earlier run; --dump replaces it",
                         (files.path() / kDumpFolder).string()));
  }
  if (!holds_context(files.path())) return;
  for (const std::string& name : earlier_output_tensors(files)) files.retire(name);
  if (options.subcommand == Subcommand::kExec) return;
  for (const std::string executor : {"", "gpu_", "host_", kDraftPrefix}) {
    for (const char* phase : {"encoder", "prefill", "decode", "verify", "gemm"})
      files.retire(CompiledPhase{executor + phase}.file_name());
  }
  for (const std::string plan : {"memory_map.json", "static_timeline.json"})
    files.retire(kDraftPrefix + plan);
}

// The one before may have been edited, so it is kept.
void emit_graph(Configuration& configuration, OutputFolder& files) {
  if (configuration.workload.graph) {
    throw InputError({"--emit-graph"}, "the workload is a graph already",
                     "leave it out, and edit that file");
  }
  files.retire("graph.json", "graph.previous.json");
  files.write("graph.json",
              [&](std::ostream& out) { out << graph_file::workload_with_graph(configuration); });
  if (configuration.workload.speculation)
    configuration.notices.emplace_back("in graph.json the draft stays a section of options");
}

void log_estimates(const Options& options, const Compilation& compilation) {
  for (const PhasePlan& plan : compilation.plans) {
    for (std::size_t op = 0; op < plan.estimates_ms.size(); ++op) {
      log_line(options, LogLevel::kDebug,
               fmt::format("{} {}: estimated at {}", plan.phase.name(),
                           compilation.network_of(plan.phase).graph.operators[op].name,
                           time_text(plan.estimates_ms[op])));
    }
  }
}

// For the report, which does without one that is gone or damaged.
Result memory_map_of(const Options& options, const OutputFolder& files) {
  constexpr const char* kName = "memory_map.json";
  const fs::path file =
      options.subcommand == Subcommand::kExec ? options.operand / kName : files.staged(kName);
  Result map = Result::parse(std::ifstream(file), nullptr, /*allow_exceptions=*/false);
  if (map.contains("format")) check_format(map, kMemoryMapFormat, file);
  return map;
}

// Does the rest of a job whose artefacts are staged or already written.
ExitStatus finish(Job& job, const Registry& registry, const Options& options, OutputFolder& files) {
  const Inference inference = inference_of(job, options);
  log_notices(options, job.configuration.notices);
  retire_earlier_run(options, files);
  Result result = describe_compiled(job.configuration, job.context);
  const bool simulates = options.subcommand != Subcommand::kCompile;
  const Result memory = simulates ? memory_map_of(options, files) : Result();
  RunReport report;
  if (const auto fault = simulates
                             ? simulate(job, inference, registry, options, files, report, result)
                             : std::nullopt) {
    log_line(options, LogLevel::kError, *fault);
    files.commit();
    if (result.contains("trace"))
      log_line(options, LogLevel::kInfo,
               fmt::format("the traces in {} end at the fault", files.path().string()));
    return ExitStatus::kFaulted;
  }

  if (simulates)
    files.write(kReportFile, [&](std::ostream& out) { report.write(result, memory, out); });
  add_host_usage(result);
  if (simulates) files.write(kResultFile, [&](std::ostream& out) { out << result_text(result); });
  files.commit();
  print_output(options.json ? result_text(result) : summary_text(result, files));

  if (options.check && result["check"]["hazards"] != 0) return ExitStatus::kFaulted;
  if (!options.strict || !misses_a_constraint(result)) return ExitStatus::kDone;
  log_line(options, LogLevel::kError, "a constraint is missed, and --strict is given");
  return ExitStatus::kConstraintMissed;
}

}  // namespace

ExitStatus run_workload(const Options& options) {
  const Registry registry = builtin_models();
  Job job = compile_job(options, registry);
  check_requested_values(job, options);
  const std::int64_t layers = job.configuration.workload.model.layers;
  if (options.unrolled_layer >= layers) {
    throw InputError(
        {"--unroll", "layer", std::to_string(*options.unrolled_layer)},
        "the model has no such layer",
        layers == 0 ? "leave it out for GEMMs" : fmt::format("use 0 to {}", layers - 1));
  }

  log_estimates(options, *job.compilation);
  OutputFolder files(output_path(options, job.configuration.workload));
  if (options.emits_graph) emit_graph(job.configuration, files);
  write_artefacts(job, registry.cost_model(job.configuration.hardware), options, files);
  return finish(job, registry, options, files);
}

ExitStatus exec_context(const Options& options) {
  const Registry registry = builtin_models();
  Job job = load_job(options, registry.catalogue());
  check_requested_values(job, options);
  OutputFolder files(output_path(options, job.configuration.workload));
  return finish(job, registry, options, files);
}

}  // namespace vp_npu

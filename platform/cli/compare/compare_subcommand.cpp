// Both sides become folders of dumps, so that one comparison serves every kind of reference.
#include <algorithm>
#include <csignal>
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "models/arch/output/output_error.hpp"
#include "models/npu/builtin_models.hpp"
#include "platform/cli/compare/reference_run.hpp"
#include "platform/cli/console.hpp"
#include "platform/cli/files/output_folder.hpp"
#include "platform/cli/job/job.hpp"
#include "platform/cli/job/requested_values.hpp"
#include "platform/cli/result.hpp"
#include "platform/cli/subcommands.hpp"
#include "platform/tensors/comparison.hpp"
#include "platform/tensors/dump_writer.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;

constexpr const char* kInReference = "in the reference: ";

bool is_folder(const fs::path& path) {
  std::error_code unreachable;
  return fs::is_directory(path, unreachable);
}

DumpFolder open_dumps(const fs::path& folder, const Options& options) {
  // A run's output folder stands for its dumps.
  DumpFolder dumps(is_folder(folder / kDumpFolder) ? folder / kDumpFolder : folder);
  for (const std::string& notice : dumps.notices()) log_line(options, LogLevel::kInfo, notice);
  return dumps;
}

// `settings` are those that differ, or null if the reference was not run.
ExitStatus report(const DumpFolder& ours, const DumpFolder& reference, const Result& settings,
                  const Options& options) {
  const Comparison comparison =
      compare_dumps(ours, reference, options.dump.value_or(TensorSelection()),
                    options.tolerance.value_or(kDefaultTolerance));
  Result result = comparison_json(comparison);
  result["settings"] = settings;
  print_output(options.json ? result_text(result)
                            : inert(comparison_text(comparison) + settings_text(settings)));
  return comparison.difference ? ExitStatus::kFaulted : ExitStatus::kDone;
}

Job functional_job(const Options& options, const Registry& registry) {
  Job job = compile_job(options, registry);
  check_requested_values(job, options);
  return job;
}

// Tokens are always dumped: the other side needs them.
ExitStatus run_dumping(Job& job, const Registry& registry, const Options& options,
                       const TokenIds& forced_tokens, const fs::path& folder) {
  Inference inference = inference_of(job, options);
  for (const std::uint32_t token : forced_tokens) {
    if (token < job.configuration.workload.model.vocab_size) continue;
    throw InputError({"--against", "token", std::to_string(token)},
                     "the vocabulary has no such token", "compare two runs of one model");
  }
  inference.forced_tokens = forced_tokens;

  const DumpWriter writer(folder);
  inference.tensor_sinks.push_back(
      {[&](const TensorId& id) {
         return id.name == "token" || !options.dump || options.dump->contains(id);
       },
       [&](const TensorId& id, const Tensor& tensor) { writer.append(id, tensor); }});
  const InferenceOutcome outcome = run_inference(inference, job.configuration.hardware, registry);
  if (!outcome.fault) return ExitStatus::kDone;
  log_line(options, LogLevel::kError, *outcome.fault);
  return ExitStatus::kFaulted;
}

// In a process of its own, as SystemC elaborates once in each.
ExitStatus run_apart(Job& job, const Registry& registry, const Options& options,
                     const fs::path& folder) {
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);  // or it would go on dumping after a signal to its parent
    ExitStatus status = ExitStatus::kBadInput;
    try {
      status = run_dumping(job, registry, options, {}, folder);
    } catch (const OutputError& error) {
      log_output_error(options, error);
    } catch (const std::exception& error) {
      log_line(options, LogLevel::kError, kInReference + std::string(error.what()));
    }
    _exit(static_cast<int>(status));
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child || !WIFEXITED(status))
    throw std::runtime_error("the reference's process failed; the computer may be out of memory");
  return static_cast<ExitStatus>(WEXITSTATUS(status));
}

ExitStatus run_reference(const Options& options, const Registry& registry, const fs::path& folder,
                         std::optional<Configuration>& configuration) {
  try {
    Job job = functional_job(options, registry);
    configuration = job.configuration;
    return run_apart(job, registry, options, folder);
  } catch (const InputError& error) {
    throw std::runtime_error(kInReference + std::string(error.what()));
  }
}

// Our run takes the reference's prompt and as many steps, whatever tokens it meets.
Options following(const DumpFolder& reference, bool keeps_own_prompt, Options options) {
  const std::vector<std::int32_t> prompt = reference.prompt();
  if (!prompt.empty() && !(keeps_own_prompt && options.has_input())) {
    options.prompt_ids_source = options.has_input() ? source_of(options) : "the reference";
    options.prompt_ids.assign(1, {prompt.begin(), prompt.end()});
    options.prompts.clear();
    options.chat = false;
  }
  if (!options.has_input()) {
    throw InputError({reference.path()}, "the dumps do not hold the prompt's tokens",
                     "add step0.token.npy, or give --prompt or --prompt-ids");
  }
  impose("decode.max_new_tokens", reference.ids().back().step, options);
  impose("decode.loop_mode", std::string("fixed"), options);
  return options;
}

// The reference's too, where they are news.
void log_both_notices(const Notices& ours, const Notices& reference, const Options& options) {
  for (const std::string& notice : ours) log_line(options, LogLevel::kInfo, notice);
  for (const std::string& notice : reference) {
    if (std::count(ours.begin(), ours.end(), notice) == 0)
      log_line(options, LogLevel::kInfo, kInReference + notice);
  }
}

}  // namespace

ExitStatus compare_runs(const Options& options) {
  if (!options.operand.empty()) {
    const DumpFolder ours = open_dumps(options.operand, options);
    return report(ours, open_dumps(options.second_operand, options), nullptr, options);
  }
  // The reference's prompt would replace them unseen.
  if (options.prompts.size() + options.prompt_ids.size() > 1)
    throw InputError({source_of(options)}, "`compare` takes no batch", "give one prompt");
  const Against& against = options.against;
  const bool has_dumps = is_folder(against.path);
  const bool changes_run =
      !against.model.empty() || !against.hardware.empty() || !against.settings.empty();
  if (against.path.empty() && !changes_run) {
    throw InputError({"compare"}, "there is no reference",
                     "add --against DIR or --against-set KEY=VALUE, or name two folders of dumps");
  }
  if (has_dumps && changes_run) {
    throw InputError({"--against", against.path}, "dumps are not run, so nothing can change them",
                     "leave out the other --against options");
  }

  const Registry registry = builtin_models();
  OutputFolder scratch(fs::temp_directory_path());  // never committed
  const fs::path theirs =
      has_dumps ? fs::path(against.path) : scratch.stage_folder("vp_npu-reference");
  std::optional<Configuration> second;
  if (!has_dumps) {
    const ExitStatus status = run_reference(reference_options(options), registry, theirs, second);
    if (status != ExitStatus::kDone) return status;
  }
  const DumpFolder reference = open_dumps(theirs, options);
  const Options follower = following(reference, has_dumps, options);
  Job job = functional_job(follower, registry);
  log_both_notices(job.configuration.notices, second ? second->notices : Notices(), options);
  const Result settings =
      second ? differing_settings(job.configuration, *second, options) : Result();
  if (second && settings.empty()) {
    log_line(options, LogLevel::kWarning,
             "the run and the reference have the same configuration, so nothing can differ");
  }

  const std::vector<std::int32_t> tokens = reference.decode_tokens();
  const fs::path ours = scratch.stage_folder("vp_npu-run");
  const ExitStatus status =
      run_dumping(job, registry, follower, {tokens.begin(), tokens.end()}, ours);
  if (status != ExitStatus::kDone) return status;
  return report(DumpFolder(ours), reference, settings, options);
}

}  // namespace vp_npu

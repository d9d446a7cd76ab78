// Both sides become folders of dumps, so that one comparison serves every kind of reference.
#include <algorithm>
#include <cstdio>
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <sys/wait.h>
#include <unistd.h>

#include "models/npu/builtin_models.hpp"
#include "platform/cli/console.hpp"
#include "platform/cli/job.hpp"
#include "platform/cli/output_folder.hpp"
#include "platform/cli/result.hpp"
#include "platform/cli/subcommands.hpp"
#include "platform/tensors/comparison.hpp"
#include "platform/tensors/dump_writer.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t kUsualSteps = 8;

bool is_folder(const fs::path& path) {
  std::error_code unreachable;
  return fs::is_directory(path, unreachable);
}

DumpFolder open_dumps(const fs::path& folder, const Options& options) {
  // A run's output folder stands for its dumps.
  DumpFolder dumps(is_folder(folder / "dump") ? folder / "dump" : folder);
  for (const std::string& notice : dumps.notices()) log_line(options, LogLevel::kInfo, notice);
  return dumps;
}

ExitStatus report(const DumpFolder& ours, const DumpFolder& reference, const Options& options) {
  const Comparison comparison =
      compare_dumps(ours, reference, options.dump.value_or(TensorSelection()),
                    options.tolerance.value_or(kDefaultTolerance));
  print_output(options.json ? result_text(comparison_json(comparison))
                            : inert(comparison_text(comparison)));
  return comparison.difference ? ExitStatus::kFaulted : ExitStatus::kDone;
}

// Tokens are always dumped: the other side needs them.
ExitStatus run_dumping(const Options& options, const TokenIds& forced_tokens,
                       const fs::path& folder) {
  const Registry registry = builtin_models();
  Job job = compile_job(options, registry);
  check_requested_values(job, options);
  Inference inference = inference_of(job, options);
  for (const std::string& notice : job.configuration.notices)
    log_line(options, LogLevel::kDebug, notice);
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

Options reference_options(Options options) {
  const Against& against = options.against;
  ConfigurationRequest& request = options.request;
  if (!against.path.empty()) request.workload = against.path;
  if (!against.hardware.empty()) request.hardware = against.hardware;
  if (!against.model.empty()) options.model = against.model;
  request.settings.insert(request.settings.end(), against.settings.begin(), against.settings.end());
  request.usual_new_tokens = std::max(
      kUsualSteps, options.dump ? options.dump->highest_step().value_or(0) : std::int64_t{0});
  request.usual_prompt_tokens = kUsualSteps;
  return options;
}

// In a process of its own, as SystemC elaborates once in each.
ExitStatus run_reference(const Options& options, const fs::path& folder) {
  const pid_t child = fork();
  if (child == 0) {
    ExitStatus status = ExitStatus::kBadInput;
    try {
      status = run_dumping(reference_options(options), {}, folder);
    } catch (const std::exception& error) {
      log_line(options, LogLevel::kError, fmt::format("in the reference: {}", error.what()));
    }
    _exit(static_cast<int>(status));
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child || !WIFEXITED(status))
    throw std::runtime_error("the reference's process failed; the computer may be out of memory");
  return static_cast<ExitStatus>(WEXITSTATUS(status));
}

// Our run takes the reference's prompt and as many steps, whatever tokens it meets.
Options following(const DumpFolder& reference, bool keeps_own_prompt, Options options) {
  const std::vector<std::int32_t> prompt = reference.prompt();
  if (!prompt.empty() && !(keeps_own_prompt && options.has_input())) {
    options.prompt_ids.assign(prompt.begin(), prompt.end());
    options.prompt.clear();
    options.chat = false;
  }
  if (!options.has_input()) {
    throw InputError({reference.path()}, "the dumps do not hold the prompt's tokens",
                     "add step0.token.npy, or give --prompt or --prompt-ids");
  }
  const std::int64_t steps = reference.ids().back().step;
  const std::vector<std::pair<std::string, ParameterValue>> keys{
      {"decode.max_new_tokens", steps}, {"decode.loop_mode", std::string("fixed")}};
  for (const auto& [key, value] : keys)
    options.request.input.push_back(
        {key, value, {"--against", key, json_text(value)}, Layer::kPrompt});
  return options;
}

}  // namespace

ExitStatus compare_runs(const Options& options) {
  if (!options.operand.empty()) {
    const DumpFolder ours = open_dumps(options.operand, options);
    return report(ours, open_dumps(options.second_operand, options), options);
  }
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

  OutputFolder scratch(fs::temp_directory_path());  // never committed
  const fs::path theirs =
      has_dumps ? fs::path(against.path) : scratch.stage_folder("vp_npu-reference");
  if (const ExitStatus status = has_dumps ? ExitStatus::kDone : run_reference(options, theirs);
      status != ExitStatus::kDone) {
    return status;
  }
  const DumpFolder reference = open_dumps(theirs, options);
  const std::vector<std::int32_t> tokens = reference.decode_tokens();
  const fs::path ours = scratch.stage_folder("vp_npu-run");
  const ExitStatus status =
      run_dumping(following(reference, has_dumps, options), {tokens.begin(), tokens.end()}, ours);
  return status == ExitStatus::kDone ? report(DumpFolder(ours), reference, options) : status;
}

}  // namespace vp_npu

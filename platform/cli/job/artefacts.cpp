#include "platform/cli/job/artefacts.hpp"

#include <fmt/core.h>

#include "compiler/artefacts/artefact_files.hpp"
#include "compiler/workload/gemm_reader.hpp"
#include "compiler/workload/named_plugins.hpp"
#include "platform/cli/job/compiled_lengths.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOutdated = "is left from an earlier `compile`, whose streams were replaced";

bool is_present(const fs::path& file) {
  std::error_code unreachable;
  return fs::exists(file, unreachable);
}

// Empty if the streams came without one.
fs::path stored_tokenizer(const StoredContext& stored, const Options& options) {
  fs::path file = options.operand / kTokenizerFile;
  if (stored.has_tokenizer) return file;
  if (!options.reads_text() || !options.tokenizer.empty() || !is_present(file)) return {};
  throw InputError({file}, fmt::format("it {}", kOutdated),
                   "compile again, or name it with --tokenizer if the model is the same");
}

}  // namespace

void write_artefacts(const Job& job, const CostModel& costs, const Options& options,
                     OutputFolder& files) {
  ArtefactChoice choice{options.subcommand == Subcommand::kCompile, "", options.unrolled_layer};
  const std::string elsewhere = "choose another place with --out";
  check_replaceable(files.path() / kContextFile, elsewhere);
  if (choice.weights && job.write_weights)
    check_replaceable(files.path() / kWeightsFile, elsewhere);
  if (choice.weights && job.input.tokenizer) choice.tokenizer = job.input.tokenizer->saved();
  write_artefacts(job, costs, choice, [&](const std::string& name, const auto& fill) {
    return files.write(name, fill);
  });
}

Job load_job(const Options& options, const Catalogue& catalogue) {
  StoredContext stored = read_context(options.operand);
  const Catalogue models =
      with_plugins_for_stored(stored.resolved_hardware, options.request, catalogue);
  const auto reload = [&](const ConfigurationRequest& request) {
    return stored_configuration(stored, options.operand, request, models);
  };
  const Configuration compiled = reload({});
  if (compiled.workload.is_gemm() && options.has_input()) refuse_values_of_gemm(source_of(options));
  Input input =
      read_input(options, stored_tokenizer(stored, options), compiled.workload.model.family);
  if (!compiled.workload.speech || input.texts.empty())
    check_compiled_lengths(compiled.workload, input, options);
  if (!stored.weights_checksum && is_present(options.operand / kWeightsFile)) {
    input.notices.push_back(
        fmt::format("{} {}, so the run is timing only", kWeightsFile, kOutdated));
  } else if (stored.weights_checksum && !compiled.workload.weights_seed && !options.has_input()) {
    stored.weights_checksum.reset();
    input.notices.emplace_back(no_input_notice(compiled.workload));
  }
  Job job{reuse_context(stored, options.operand, compiled, reload(request_for(input, options))),
          input};
  complete_input(job.input, options, job.configuration);
  return job;
}

}  // namespace vp_npu

#include "platform/cli/artefacts.hpp"

#include "compiler/artefacts/artefact_files.hpp"

namespace vp_npu {

void write_artefacts(const Job& job, const CostModel& costs, const Options& options,
                     OutputFolder& files) {
  ArtefactChoice choice{options.subcommand == Subcommand::kCompile, "", options.unrolled_layer};
  if (choice.weights && job.input.tokenizer) choice.tokenizer = job.input.tokenizer->saved();
  write_artefacts(job, costs, choice, [&](const std::string& name, const auto& fill) {
    return files.write(name, fill);
  });
}

Job load_job(const Options& options, const Catalogue& catalogue) {
  const StoredContext stored = read_context(options.operand);
  const auto reload = [&](const ConfigurationRequest& request) {
    return stored_configuration(stored, options.operand, request, catalogue);
  };
  const Configuration compiled = reload({});
  const Input input = read_input(options, stored.has_tokenizer ? options.operand : "",
                                 compiled.workload.model.family);
  Job job{reuse_context(stored, options.operand, compiled, reload(request_for(input, options))),
          input};
  complete_input(job.input, options, job.configuration);
  return job;
}

}  // namespace vp_npu

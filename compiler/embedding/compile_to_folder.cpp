#include "compiler/artefacts/artefact_files.hpp"
#include "compiler/embedding/hardware_settings.hpp"
#include "include/vp_npu/compiler.hpp"
#include "models/arch/builtin/descriptions.hpp"
#include "models/arch/config/builtin_files.hpp"
#include "models/arch/config/described_hardware.hpp"
#include "models/arch/config/hardware_builder.hpp"
#include "models/arch/output/staged_folder.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;

void write_folder(const ReadyContext& ready, const CostModel& costs, const CompileOptions& options,
                  const fs::path& folder) {
  for (const char* name : {kContextFile, kWeightsFile})
    check_replaceable(folder / name, "choose another folder");
  StagedFolder files(folder);
  write_artefacts(
      ready, costs, {true, options.tokenizer_json},
      [&](const std::string& name, const auto& fill) { return files.write(name, fill); });
  files.commit();
}

// Without `given`, the options choose among the built-in models.
Notices compile_for(const CompileOptions& options, const DescribedHardware* given,
                    const fs::path& folder) {
  ConfigurationRequest request{options.workload, given != nullptr ? "" : options.hardware,
                               options.settings};
  request.shipped = kBuiltinFolder;
  if (given != nullptr) request.input = hardware_settings(given->hardware);
  const Checkpoint checkpoint = open_model_for(request, options.model);
  Configuration configuration =
      configure(request, options.model, checkpoint,
                given != nullptr ? given->catalogue : builtin_catalogue());
  Hardware& hardware = configuration.hardware;
  if (given != nullptr) {
    hardware.name = given->hardware.name;
    configuration.resolved_hardware = json_text(hardware);
  }
  const CostModel costs = given != nullptr ? given->cost_model(hardware) : builtin_costs(hardware);
  write_folder(compile_context(configuration, checkpoint, costs), costs, options, folder);
  return configuration.notices;
}

}  // namespace

std::vector<std::string> compile_to_folder(const CompileOptions& options, const fs::path& folder) {
  return compile_for(options, nullptr, folder);
}

std::vector<std::string> compile_to_folder(const CompileOptions& options,
                                           const HardwareDescription& hardware,
                                           const fs::path& folder) {
  return compile_for(options, &hardware.detail(), folder);
}

}  // namespace vp_npu

// Resolves a workload with a hardware file and the lines of the file "set", as the command line
// does, and reloads the result, as `exec` does.
#include <sstream>

#include "compiler/workload/configuration.hpp"
#include "models/arch/builtin/descriptions.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/system/workspace.hpp"

namespace vp_npu::test::fuzz {

void fuzz_workload(const InputFiles& files) {
  static const Catalogue catalogue = builtin_catalogue();
  const Workspace folder;
  write_files(files, {"workload.json", "hardware.json", "base.json"}, folder);
  ConfigurationRequest request{folder.path() / "workload.json"};
  if (folder.has("hardware.json")) request.hardware = folder.path() / "hardware.json";
  std::istringstream assignments(content_of(files, "set"));
  for (std::string line; std::getline(assignments, line);) request.settings.push_back(line);

  const Configuration first = load_configuration(request, catalogue);
  const Configuration second = expect_accepted("a resolved workload", [&] {
    return reload_configuration(first.resolved_workload, first.resolved_hardware, "stored", {},
                                catalogue);
  });
  expect(second.resolved_hardware == first.resolved_hardware, "reloading keeps the hardware");
}

}  // namespace vp_npu::test::fuzz

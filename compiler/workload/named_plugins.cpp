#include "compiler/workload/named_plugins.hpp"

#include <utility>

#include "models/arch/config/hardware_files.hpp"
#include "models/arch/config/shipped.hpp"

namespace vp_npu {

Catalogue with_set_plugins(const ConfigurationRequest& request, Catalogue catalogue) {
  const auto add = [&](Settings settings) {
    for (Setting& setting : settings) {
      if (setting.key != std::string("hardware.") + kPluginsKey) continue;
      setting.key = kPluginsKey;
      add_plugins({setting}, request.load_plugin, catalogue);
    }
  };
  for (const std::string& assignment : request.settings) add(parse_assignment(assignment));
  add(request.input);  // where `compare` puts --against-set
  return catalogue;
}

Catalogue with_named_plugins(const ConfigurationRequest& request, Catalogue catalogue) {
  catalogue = with_set_plugins(request, std::move(catalogue));
  if (request.hardware.empty()) return catalogue;
  for (const HardwareFile& file : read_hardware_files(
           request.hardware, presets_folder(request.shipped), Layer::kHardwareFile)) {
    add_plugins(file.settings, request.load_plugin, catalogue);
  }
  return catalogue;
}

// A hardware file may be a pipe, so it is read a second time only if there is a need.
Catalogue with_plugins_for_stored(const std::string& resolved_hardware,
                                  const ConfigurationRequest& request, const Catalogue& catalogue) {
  const Settings stored = parse_settings(resolved_hardware, "", Layer::kWorkload);
  return find_setting(stored, kPluginsKey) != nullptr ? with_named_plugins(request, catalogue)
                                                      : catalogue;
}

}  // namespace vp_npu

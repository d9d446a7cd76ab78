#include "compiler/embedding/hardware_settings.hpp"

#include "models/arch/config/hardware_builder.hpp"

namespace vp_npu {

Settings hardware_settings(const Hardware& hardware) {
  Settings settings;
  for (Setting& setting : parse_settings(json_text(hardware), hardware.name, Layer::kCommandLine)) {
    if (setting.key == "name" || setting.key == kPluginsKey) continue;
    setting.key.insert(0, "hardware.");
    settings.push_back(std::move(setting));
  }
  return settings;
}

}  // namespace vp_npu

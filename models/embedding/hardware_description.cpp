#include "include/vp_npu/hardware.hpp"
#include "models/arch/config/builtin_files.hpp"
#include "models/arch/config/described_hardware.hpp"
#include "models/arch/config/hardware_builder.hpp"
#include "models/arch/config/setting_checks.hpp"
#include "models/arch/config/shipped.hpp"
#include "models/arch/config/wording.hpp"
#include "models/npu/builtin_models.hpp"
#include "models/plugin/loader.hpp"

namespace vp_npu {
namespace {

constexpr const char* kTextSource = "custom";  // names the hardware, unless the text does

Settings settings_of(const HardwareOptions& options) {
  const std::string prefix = "hardware.";  // as --set spells the keys
  Settings settings;
  for (const std::string& assignment : options.settings) {
    for (Setting& setting : parse_assignment(assignment)) {
      if (starts_with(setting.key, prefix)) setting.key.erase(0, prefix.size());
      setting.origin.source = "settings";
      settings.push_back(std::move(setting));
    }
  }
  return settings;
}

// Presets are for the stand-alone platform, whose memories take tiles.
void forget_preset_transport(HardwareBuilder& builder) {
  const Setting* transport = builder.given().find("transport");
  if (transport != nullptr && builtin_file(transport->origin.source))
    builder.given().erase("transport");
}

std::shared_ptr<const DescribedHardware> describe(
    const HardwareOptions& options, const std::function<void(HardwareBuilder&)>& apply_base) {
  const auto registry = std::make_shared<const Registry>(
      options.registry != nullptr ? *options.registry : builtin_models());
  auto described = std::make_shared<DescribedHardware>();
  described->registry = registry;
  described->catalogue = registry->catalogue();
  described->cost_model = [registry](const Hardware& hardware) {
    return registry->cost_model(hardware);
  };

  HardwareBuilder builder(described->catalogue, presets_folder(kBuiltinFolder), described->notices,
                          plugin_catalogue);
  builder.apply_file("mobile", Layer::kDefault);
  apply_base(builder);
  forget_preset_transport(builder);
  builder.apply(settings_of(options));
  described->assumes_transport = builder.given().find("transport") == nullptr;
  if (described->assumes_transport)
    builder.apply({default_setting("transport", std::string("lt"), "settings")});
  described->hardware = builder.build();
  described->hardware.moves_data = options.moves_data;
  described->catalogue = builder.catalogue();
  return described;
}

}  // namespace

HardwareDescription HardwareDescription::load(const std::string& preset_or_file,
                                              const HardwareOptions& options) {
  return HardwareDescription(describe(options, [&](HardwareBuilder& builder) {
    builder.apply_file(preset_or_file, Layer::kHardwareFile);
  }));
}

HardwareDescription HardwareDescription::parse(const std::string& json,
                                               const HardwareOptions& options) {
  return HardwareDescription(describe(options, [&](HardwareBuilder& builder) {
    const Settings settings = parse_settings(json, kTextSource, Layer::kHardwareFile);
    for (const Setting& setting : settings) {
      if (setting.key != "extends" || setting.is_null()) continue;
      const ParameterValue parent = checked_value(setting, {setting.key, std::string()});
      builder.apply_file(std::get<std::string>(parent), Layer::kHardwareFile);
    }
    builder.apply_description(settings, kTextSource);
  }));
}

bool HardwareDescription::moves_data() const {
  return detail_->hardware.moves_data;
}

std::string HardwareDescription::json() const {
  return json_text(detail_->hardware);
}

const std::vector<std::string>& HardwareDescription::notices() const {
  return detail_->notices;
}

}  // namespace vp_npu

#include "models/arch/config/hardware_builder.hpp"

#include <algorithm>
#include <utility>

#include "models/arch/config/setting_checks.hpp"
#include "models/arch/config/shipped.hpp"
#include "models/arch/config/wording.hpp"
#include "models/arch/dram_device.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;

std::string key_of(Role role, const std::string& name) {
  return std::string(name_of(role)) + "." + name;
}

// The role's parameters and the model's, named by their keys.
std::vector<Parameter> parameters_of(const ModelInfo& model) {
  std::vector<Parameter> parameters = role_parameters(model.role);
  parameters.insert(parameters.end(), model.parameters.begin(), model.parameters.end());
  for (Parameter& parameter : parameters) parameter.name = key_of(model.role, parameter.name);
  return parameters;
}

const Parameter* find_parameter(const std::vector<Parameter>& parameters, const std::string& key) {
  const auto found = std::find_if(parameters.begin(), parameters.end(),
                                  [&](const Parameter& each) { return each.name == key; });
  return found == parameters.end() ? nullptr : &*found;
}

std::string text_of(const Setting& setting) {
  return std::get<std::string>(checked_value(setting, {setting.key, std::string()}));
}

// These describe the file, not the hardware.
bool is_file_key(const std::string& key) {
  return key == "name" || key == "description" || key == "extends";
}

void check_burst_length(const Hardware& hardware) {
  const std::int64_t bytes = hardware.platform.integer("at.burst_bytes");
  if ((bytes & (bytes - 1)) == 0) return;
  throw InputError(hardware.origins.at("at.burst_bytes"), "this is not a power of two",
                   "use one such as 64, 128 or 256");
}

}  // namespace

HardwareBuilder::HardwareBuilder(const Catalogue& catalogue, fs::path presets, Notices& notices)
    : catalogue_(catalogue), presets_(std::move(presets)), given_(notices) {}

void HardwareBuilder::apply_file(const std::string& name, Layer layer) {
  // The default is the shipped preset, whatever the current folder holds.
  const fs::path base = layer == Layer::kDefault ? presets_ : fs::path();
  apply_chain(find_file(name, base, presets_, {"--hardware", printable(name)}), layer, {});
}

void HardwareBuilder::apply_chain(const fs::path& file, Layer layer,
                                  std::vector<fs::path> extending) {
  const Settings settings = read_settings(file, layer);
  extending.push_back(file);
  for (const Setting& setting : settings) {
    if (setting.key != "extends" || setting.is_null()) continue;
    const fs::path parent =
        find_file(text_of(setting), file.parent_path(), presets_, setting.origin);
    std::error_code not_comparable;
    for (const fs::path& child : extending) {
      if (!fs::equivalent(child, parent, not_comparable)) continue;
      throw InputError(setting.origin, "this makes " + child.string() + " extend itself",
                       "extend a preset or another file");
    }
    apply_chain(parent, layer, extending);
  }
  apply_description(settings, file.string());
}

void HardwareBuilder::apply_description(const Settings& settings, const std::string& source) {
  source_ = source;
  name_ = fs::path(source).stem().string();
  Settings values;
  for (const Setting& setting : settings) {
    if (!is_file_key(setting.key)) {
      values.push_back(setting);
    } else if (!setting.is_null()) {
      const std::string text = text_of(setting);
      if (setting.key == "name") name_ = text;
    }
  }
  apply(values);
}

void HardwareBuilder::apply(const Settings& settings) {
  Settings values;
  for (const Setting& setting : settings) {
    const auto role = std::find_if(kRoles.begin(), kRoles.end(),
                                   [&](Role each) { return setting.key == key_of(each, "model"); });
    if (role != kRoles.end()) {
      choose_model(*role, setting);
    } else {
      values.push_back(setting);
    }
    // A data rate belongs to the device that it was given for.
    if (setting.key == "dram.device") given_.supersede("dram.data_rate_mtps", setting);
  }
  for (const Setting& setting : values) put_parameter(setting);
}

// Parameters that only the earlier model had go with it.
void HardwareBuilder::choose_model(Role role, const Setting& setting) {
  std::vector<std::string> names;
  for (const ModelInfo& model : catalogue_) {
    if (model.role == role) names.push_back(model.name);
  }
  const std::vector<Parameter> before = parameters_of(model_of(role));
  if (!setting.is_null()) checked_value(setting, Parameter::choice(setting.key, names, ""));
  given_.put(setting);
  const std::vector<Parameter> after = parameters_of(model_of(role));
  for (const Parameter& parameter : before) {
    if (find_parameter(after, parameter.name) == nullptr) given_.supersede(parameter.name, setting);
  }
}

void HardwareBuilder::put_parameter(const Setting& setting) {
  if (setting.key == "plugins") {
    if (setting.origin.value != "[]" && !setting.is_null()) refuse_unsupported(setting.origin, {});
    return;
  }
  if (is_file_key(setting.key)) {
    throw InputError(setting.origin, "this key belongs in a hardware file", "use --hardware");
  }
  const std::vector<Parameter> declared = parameters();
  if (const Parameter* parameter = find_parameter(declared, setting.key)) {
    Setting checked = setting;
    if (!setting.is_null()) checked.value = checked_value(setting, *parameter);
    given_.put(checked);
    return;
  }
  for (const ModelInfo& other : catalogue_) {
    if (find_parameter(parameters_of(other), setting.key) == nullptr) continue;
    throw InputError(setting.origin,
                     "the model " + model_of(other.role).name + " has no such parameter",
                     "remove it, or set " + key_of(other.role, "model") + " to " + other.name);
  }
  std::vector<std::string> known = keys();
  known.insert(known.end(), {"name", "description", "extends", "plugins"});
  refuse_unknown_key(setting, known);
}

const ModelInfo& HardwareBuilder::model_of(Role role) const {
  const Setting* chosen = given_.find(key_of(role, "model"));
  for (const ModelInfo& model : catalogue_) {
    if (model.role == role && (chosen == nullptr || text_of(*chosen) == model.name)) return model;
  }
  throw std::invalid_argument("the catalogue has no model for " + std::string(name_of(role)));
}

std::vector<Parameter> HardwareBuilder::parameters() const {
  std::vector<Parameter> all = platform_parameters();
  for (const Role role : kRoles) {
    for (Parameter& parameter : parameters_of(model_of(role))) all.push_back(std::move(parameter));
  }
  return all;
}

std::vector<std::string> HardwareBuilder::keys() const {
  std::vector<std::string> all;
  for (const Parameter& parameter : parameters()) all.push_back(parameter.name);
  for (const Role role : kRoles) all.push_back(key_of(role, "model"));
  return all;
}

ParameterValue HardwareBuilder::resolve(const Parameter& parameter, Origins& origins) const {
  const Setting* setting = given_.find(parameter.name);
  origins[parameter.name] =
      setting != nullptr ? setting->origin
                         : default_setting(parameter.name, parameter.default_value, source_).origin;
  // Checked again, because the value may have been given for another model.
  return setting != nullptr ? checked_value(*setting, parameter) : parameter.default_value;
}

Hardware HardwareBuilder::build() const {
  Hardware hardware;
  hardware.name = name_;
  for (const Parameter& parameter : platform_parameters()) {
    hardware.platform.values[parameter.name] = resolve(parameter, hardware.origins);
  }
  for (const Role role : kRoles) {
    const ModelInfo& model = model_of(role);
    hardware[role].model =
        std::get<std::string>(resolve({key_of(role, "model"), model.name}, hardware.origins));
    for (const Parameter& parameter : parameters_of(model)) {
      const std::string name = parameter.name.substr(key_of(role, "").size());
      hardware[role].parameters.values[name] = resolve(parameter, hardware.origins);
    }
  }
  Parameters& dram = hardware[Role::kDram].parameters;
  dram.values["data_rate_mtps"] = data_rate_mtps(dram);
  check_burst_length(hardware);
  return hardware;
}

std::string json_text(const Hardware& hardware) {
  Settings settings{{"name", hardware.name}};
  for (const auto& [key, value] : hardware.platform.values) settings.push_back({key, value});
  for (const Role role : kRoles) {
    settings.push_back({key_of(role, "model"), hardware[role].model});
    for (const auto& [name, value] : hardware[role].parameters.values) {
      settings.push_back({key_of(role, name), value});
    }
  }
  return json_text(settings);
}

}  // namespace vp_npu

#include "models/arch/config/hardware_builder.hpp"

#include <algorithm>
#include <utility>

#include "models/arch/config/hardware_files.hpp"
#include "models/arch/config/setting_checks.hpp"
#include "models/arch/config/spelling.hpp"
#include "models/arch/config/wording.hpp"
#include "models/arch/dram_device.hpp"
#include "models/arch/power/operating_points.hpp"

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

bool has(const std::vector<std::string>& texts, const std::string& text) {
  return std::find(texts.begin(), texts.end(), text) != texts.end();
}

std::optional<Role> role_chosen_by(const Setting& setting) {
  for (const Role role : kRoles) {
    if (setting.key == key_of(role, "model")) return role;
  }
  return std::nullopt;
}

bool is_file_key(const std::string& key) {
  return find_parameter(hardware_file_keys(), key) != nullptr;
}

void check_burst_length(const Hardware& hardware) {
  const std::int64_t bytes = hardware.platform.integer("at.burst_bytes");
  if ((bytes & (bytes - 1)) == 0) return;
  throw InputError(hardware.origins.at("at.burst_bytes"), "this is not a power of two",
                   "use one such as 64, 128 or 256");
}

void check_power(const Hardware& hardware) {
  operating_points(hardware);
  if (hardware.platform.real("thermal.limit_c") > hardware.platform.real("thermal.ambient_c"))
    return;
  throw InputError(hardware.origins.at("thermal.limit_c"), "this is not above thermal.ambient_c",
                   "raise it, or lower the other");
}

}  // namespace

HardwareBuilder::HardwareBuilder(Catalogue catalogue, fs::path presets, Notices& notices,
                                 PluginLoader load_plugin)
    : catalogue_(std::move(catalogue)),
      load_plugin_(std::move(load_plugin)),
      notices_(notices),
      presets_(std::move(presets)),
      given_(notices) {}

void HardwareBuilder::apply_file(const std::string& name, Layer layer) {
  for (const HardwareFile& file : read_hardware_files(name, presets_, layer))
    apply_description(file.settings, file.path.string());
}

void HardwareBuilder::apply_stored(Settings settings, const std::string& source) {
  const auto plugins = std::find_if(settings.begin(), settings.end(),
                                    [](const Setting& each) { return each.key == kPluginsKey; });
  if (plugins != settings.end()) {
    const std::string libraries = one_of(plugin_paths(*plugins));
    settings.erase(plugins);
    for (const Setting& setting : settings) {
      const std::optional<Role> role = role_chosen_by(setting);
      if (!role || has(model_names(*role), checked_text(setting))) continue;
      throw InputError(setting.origin,
                       "the model came from " + libraries + ", and a stored context loads no code",
                       "name the hardware file again with --hardware, or the library with --set "
                       "hardware.plugins=PATH");
    }
  }
  apply_description(settings, source);
}

void HardwareBuilder::apply_description(const Settings& settings, const std::string& source) {
  source_ = source;
  name_ = fs::path(source).stem().string();
  Settings values;
  for (const Setting& setting : settings) {
    if (!is_file_key(setting.key)) {
      values.push_back(setting);
    } else if (!setting.is_null()) {
      const std::string text = checked_text(setting);
      if (setting.key == "name") name_ = text;
    }
  }
  apply(values);
}

void HardwareBuilder::apply(const Settings& settings) {
  add_plugins(settings, load_plugin_, catalogue_);
  Settings values;
  for (const Setting& setting : settings) {
    if (const std::optional<Role> role = role_chosen_by(setting)) {
      choose_model(*role, setting);
    } else if (setting.key != kPluginsKey) {
      values.push_back(setting);
    }
    if (setting.key == "dram.device") change_device(setting);
  }
  for (const Setting& setting : values) put_parameter(setting);
}

std::vector<std::string> HardwareBuilder::model_names(Role role) const {
  std::vector<std::string> names;
  for (const ModelInfo& model : catalogue_) {
    if (model.role == role) names.push_back(model.name);
  }
  return names;
}

// Parameters that only the earlier model had go with it.
void HardwareBuilder::choose_model(Role role, const Setting& setting) {
  const std::vector<std::string> names = model_names(role);
  Setting chosen = setting;
  if (!setting.is_null()) {
    chosen.value = choice_meant(checked_text(setting), names);
    if (!chosen.value) {
      throw InputError(setting.origin, "no such model",
                       suggest_choice(checked_text(setting), names) +
                           ", or name the library that has it under \"plugins\"");
    }
  }
  const std::vector<Parameter> before = parameters_of(model_of(role));
  given_.put(chosen);
  const std::vector<Parameter> after = parameters_of(model_of(role));
  for (const Parameter& parameter : before) {
    if (find_parameter(after, parameter.name) == nullptr) given_.supersede(parameter.name, setting);
  }
}

// A data rate and an energy belong to the device that they were given for.
void HardwareBuilder::change_device(Setting setting) {
  const std::vector<Parameter> declared = parameters();
  const Parameter* parameter = find_parameter(declared, setting.key);
  if (parameter != nullptr && !setting.is_null())
    setting.value = checked_value(setting, *parameter);
  given_.supersede("dram.data_rate_mtps", setting);
  const Setting* device = given_.find(setting.key);
  if (device == nullptr || device->value != setting.value)
    given_.supersede("dram.pj_per_bit", setting);
}

void HardwareBuilder::put_parameter(const Setting& setting) {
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
  for (const Parameter& parameter : hardware_file_keys()) known.push_back(parameter.name);
  known.emplace_back(kPluginsKey);
  refuse_unknown_key(setting, known);
}

const ModelInfo& HardwareBuilder::model_of(Role role) const {
  const Setting* chosen = given_.find(key_of(role, "model"));
  for (const ModelInfo& model : catalogue_) {
    if (model.role == role && (chosen == nullptr || checked_text(*chosen) == model.name))
      return model;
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

void HardwareBuilder::note_missing_formulas(const ModelInfo& model) const {
  const std::string notice = key_of(model.role, "model") + " = " + model.name +
                             " has no cost formulas, so the compiler plans and estimates with "
                             "those of " +
                             model_names(model.role).front();
  if (!has(notices_, notice)) notices_.push_back(notice);
}

Hardware HardwareBuilder::build() const {
  Hardware hardware;
  hardware.name = name_;
  hardware.plugins = plugins_of(catalogue_);
  for (const Parameter& parameter : platform_parameters()) {
    hardware.platform.values[parameter.name] = resolve(parameter, hardware.origins);
  }
  for (const Role role : kRoles) {
    const ModelInfo& model = model_of(role);
    if (!model.has_cost_formulas) note_missing_formulas(model);
    hardware[role].model =
        std::get<std::string>(resolve({key_of(role, "model"), model.name}, hardware.origins));
    for (const Parameter& parameter : parameters_of(model)) {
      const std::string name = parameter.name.substr(key_of(role, "").size());
      hardware[role].parameters.values[name] = resolve(parameter, hardware.origins);
    }
  }
  Parameters& dram = hardware[Role::kDram].parameters;
  dram.values["data_rate_mtps"] = data_rate_mtps(dram);
  dram.values["pj_per_bit"] = pj_per_bit(dram);
  check_burst_length(hardware);
  check_power(hardware);
  return hardware;
}

std::string json_text(const Hardware& hardware) {
  Settings settings{{"name", hardware.name}};
  if (!hardware.plugins.empty())
    settings.push_back({kPluginsKey, {}, {}, {}, json_list(hardware.plugins)});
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

#include "models/common/registry.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <set>
#include <string>

#include "models/arch/config/setting_checks.hpp"
#include "models/arch/config/wording.hpp"
#include "models/plugin/loader.hpp"

namespace vp_npu {
namespace {

// Names become keys of hardware files and of --set.
bool is_word(const std::string& name) {
  return !name.empty() &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
}

void check_declaration(const ModelInfo& model, const Origin& origin) {
  constexpr const char* kWordRule = "use lower-case letters, digits and _";
  if (!is_word(model.name)) throw InputError(origin, "this cannot name a model", kWordRule);
  std::set<std::string> taken{"model"};
  for (const Parameter& parameter : role_parameters(model.role)) taken.insert(parameter.name);
  for (const Parameter& parameter : model.parameters) {
    const std::string name = printable(parameter.name);
    if (!is_word(name)) throw InputError(origin, name + " cannot name a parameter", kWordRule);
    if (!taken.insert(name).second) {
      throw InputError(origin, "the model or its role has a parameter " + name + " already",
                       "rename or remove the second");
    }
    checked_value(default_setting(name, parameter.default_value, origin.source), parameter);
  }
}

// The role's parameters as chosen, and the model's own at their defaults.
Parameters on_defaults_of(const ModelInfo& model, const Parameters& chosen) {
  Parameters parameters = default_component(model).parameters;
  for (const Parameter& parameter : role_parameters(model.role))
    parameters.values[parameter.name] = chosen.values.at(parameter.name);
  return parameters;
}

}  // namespace

void Registry::add(Implementation implementation) {
  ModelInfo& model = implementation.info;
  const Origin origin{fmt::format("the {} model {}", name_of(model.role), printable(model.name))};
  check_declaration(model, origin);
  if (find(model.role, model.name) != nullptr)
    throw InputError(origin, "that name is registered already", "choose another");
  model.has_cost_formulas = implementation.describe_costs != nullptr;
  implementations_.push_back(std::move(implementation));
}

Catalogue Registry::catalogue() const {
  Catalogue catalogue;
  for (const Implementation& implementation : implementations_) {
    catalogue.push_back(implementation.info);
  }
  return catalogue;
}

CostModel Registry::cost_model(const Hardware& hardware) const {
  CostModel costs = platform_costs(hardware);
  for (const Role role : kRoles) {
    const Implementation model = chosen(role, hardware);
    const Parameters& parameters = hardware[role].parameters;
    const Implementation* usual = find(role, "");
    if (usual != nullptr && usual->info.name != model.info.name && usual->describe_costs)
      usual->describe_costs(on_defaults_of(usual->info, parameters), costs);
    if (model.describe_costs) model.describe_costs(parameters, costs);
  }
  return costs;
}

const Implementation* Registry::find(Role role, const std::string& name) const {
  const auto found = std::find_if(
      implementations_.begin(), implementations_.end(), [&](const Implementation& each) {
        return each.info.role == role && (name.empty() || each.info.name == name);
      });
  return found == implementations_.end() ? nullptr : &*found;
}

Implementation Registry::chosen(Role role, const Hardware& hardware) const {
  const std::string& model = hardware[role].model;
  if (const Implementation* own = find(role, model)) return *own;
  for (const std::string& library : hardware.plugins) {
    const Registry plugin = load_plugin(library, {hardware.name, "plugins", library});
    if (const Implementation* loaded = plugin.find(role, model)) return *loaded;
  }
  throw InputError({hardware.name, std::string(name_of(role)) + ".model", model},
                   "no such model is registered",
                   "add it to the Registry, or name its library under \"plugins\"");
}

}  // namespace vp_npu

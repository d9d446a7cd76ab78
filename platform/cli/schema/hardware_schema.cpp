#include <map>

#include "models/arch/config/hardware_files.hpp"
#include "models/arch/config/plugin_list.hpp"
#include "platform/cli/schema/file_schemas.hpp"

namespace vp_npu::schema {
namespace {

const std::map<std::string, std::string>& hardware_sections() {
  static const std::map<std::string, std::string> descriptions{
      {"lt", "the loosely timed transport"},
      {"at", "the approximately timed transport"},
      {"traffic", "what other masters ask of the DRAM"},
      {"weight_cache", "a scratchpad that the cores share"},
      {"link", "the link between the cores"},
      {"host", "the CPU that drives the NPU"},
      {"gpu", "runs the layers or operators that are placed there"},
      {"power", "prices in energy and power, and the operating points"},
      {"thermal", "how the device warms up"},
      {"command_processor", "fetches the commands and issues them"},
      {"dma", "each core's DMA engines"},
      {"sram", "each core's SRAM"},
      {"mac", "each core's MAC array"},
      {"vector", "each core's vector unit"},
      {"interconnect", "between the cores and the system bus"},
      {"dram", "the DRAM and its controller"}};
  return descriptions;
}

Json parameter_schema(const Parameter& parameter) {
  return with_default(or_null(value_schema(parameter)), parameter);
}

// Models of one role may have parameters of one name. A file may inherit its model, so any will do.
void add_parameter(const ModelInfo& model, const Parameter& parameter, Json& known) {
  const std::string help = model.name + ": " + parameter.help;
  if (known.is_null()) {
    known = described(help, parameter_schema(parameter));
    return;
  }
  const std::string both = known["description"].get<std::string>() + ". " + help;
  Json own = parameter_schema(parameter);
  for (const char* note : {"description", "default"}) {
    known.erase(note);
    own.erase(note);
  }
  known = described(both, known == own ? own : Json{{"anyOf", {known, own}}});
}

void add_role(Role role, const Catalogue& catalogue, Json& keys) {
  const std::string section(name_of(role));
  Parameter models{"model", std::string()};
  Json shared = Json::array({models.name});
  keys[section + ".model"] = nullptr;  // keeps it first
  for (const Parameter& parameter : role_parameters(role)) {
    keys[section + "." + parameter.name] = parameter_schema(parameter);
    shared.push_back(parameter.name);
  }
  for (const ModelInfo& model : catalogue) {
    if (model.role != role) continue;
    models.choices.push_back(model.name);
    models.help += (models.help.empty() ? "" : ". ") + model.name + ": " + model.summary;
    Json names = shared;
    for (const Parameter& parameter : model.parameters) {
      add_parameter(model, parameter, keys[section + "." + parameter.name]);
      names.push_back(parameter.name);
    }
    const Json is_chosen{{"required", {"model"}},
                         {"properties", {{"model", {{"const", model.name}}}}}};
    keys[section]["allOf"].push_back(
        {{"if", is_chosen}, {"then", {{"propertyNames", {{"enum", names}}}}}});
  }
  models.default_value = models.choices.front();
  keys[section + ".model"] = parameter_schema(models);
}

// A plug-in brings models and parameters of its own, so only a file without any is held to these.
void admit_plugins(Json& schema) {
  Json known_only;
  for (const Role role : kRoles) {
    const std::string name(name_of(role));
    Json& section = schema["properties"][name];
    Json names = Json::array();
    for (const auto& property : section["properties"].items()) names.push_back(property.key());
    Json& model = section["properties"]["model"];
    const Json known_model{{"enum", model["enum"]}};
    known_only[name] = {{"propertyNames", {{"enum", names}}},
                        {"properties", {{"model", known_model}}}};
    known_only[name + ".model"] = known_model;
    model.erase("enum");
    model["anyOf"] = {known_model, {{"type", "string"}}};
    section.erase("additionalProperties");
  }
  const Json some{{"type", {"array", "string"}}, {"minItems", 1}};
  schema["if"] = {{"required", {kPluginsKey}}, {"properties", {{kPluginsKey, some}}}};
  schema["else"] = {{"properties", known_only}};
}

}  // namespace

Json hardware_key_schemas(const Catalogue& catalogue) {
  Json keys;
  keys[kPluginsKey] = {
      {"type", {"array", "string", "null"}},
      {"items", {{"type", "string"}}},
      {"description", "libraries with more models, by paths from this file's folder"}};
  for (const Parameter& parameter : platform_parameters())
    keys[parameter.name] = parameter_schema(parameter);
  for (const Role role : kRoles) add_role(role, catalogue, keys);
  for (const auto& [name, description] : hardware_sections())
    keys[name]["description"] = description;
  return keys;
}

Json hardware_schema(const Catalogue& catalogue) {
  Json keys;
  for (const Parameter& parameter : hardware_file_keys())
    keys[parameter.name] = or_null(value_schema(parameter));
  keys.update(hardware_key_schemas(catalogue));
  Json schema = nested(keys, "#");
  admit_plugins(schema);
  return schema;
}

}  // namespace vp_npu::schema

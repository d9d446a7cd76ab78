#include "platform/cli/schema/key_schemas.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "models/arch/config/wording.hpp"

namespace vp_npu::schema {
namespace {

std::string with_dots_as(const std::string& replacement, const std::string& path) {
  std::string text;
  for (const char letter : path) text += letter == '.' ? replacement : std::string(1, letter);
  return text;
}

Json bound(double number) {
  const bool is_whole = number == std::floor(number) && std::abs(number) < 0x1p63;
  return is_whole ? Json(static_cast<std::int64_t>(number)) : Json(number);
}

// `prefix` is empty or ends in a dot. Editors offer no patterns, so the dotted keys are those.
Json section(const Json& keys, const std::string& prefix, const std::string& pointer) {
  const std::vector<std::string> paths = paths_of(keys);
  Json properties = Json::object();
  Json patterns = Json::object();
  for (const std::string& path : paths) {
    if (!starts_with(path, prefix)) continue;
    const std::string name = path.substr(prefix.size());
    const auto is_below = [&](const std::string& other) { return starts_with(other, path + "."); };
    if (keys.contains(path) && keys[path].contains("additionalProperties"))
      patterns[pattern_below(name)] = keys[path]["additionalProperties"];
    if (name.find('.') != std::string::npos) {
      patterns["^" + with_dots_as("\\.", name) + "$"] = reference(pointer, path);
    } else if (std::none_of(paths.begin(), paths.end(), is_below)) {
      properties[name] = keys[path];
    } else {
      properties[name] = or_null(section(keys, path + ".", pointer));
      if (keys.contains(path)) properties[name].update(keys[path]);
    }
  }
  Json schema = closed_object(std::move(properties));
  if (!patterns.empty()) schema["patternProperties"] = std::move(patterns);
  return schema;
}

}  // namespace

Json value_schema(const Parameter& parameter) {
  Json schema;
  if (std::holds_alternative<bool>(parameter.default_value)) {
    schema["type"] = "boolean";
  } else if (!parameter.choices.empty()) {
    schema["enum"] = parameter.choices;
  } else if (std::holds_alternative<std::string>(parameter.default_value)) {
    schema["type"] = "string";
  } else {
    schema["type"] = std::holds_alternative<double>(parameter.default_value) ? "number" : "integer";
    schema["minimum"] = bound(parameter.lowest);
    schema["maximum"] = bound(parameter.highest);
  }
  return described(parameter.help, schema);
}

Json or_null(Json schema) {
  if (schema.contains("enum")) {
    schema["enum"].push_back(nullptr);
  } else if (schema.contains("anyOf")) {
    schema["anyOf"].push_back({{"type", "null"}});
  } else {
    schema["type"] = Json::array({schema["type"], "null"});
  }
  return schema;
}

Json with_default(Json schema, const Parameter& parameter) {
  std::visit([&](const auto& value) { schema["default"] = value; }, parameter.default_value);
  return schema;
}

Json described(const std::string& description, const Json& schema) {
  if (description.empty()) return schema;
  Json all = schema;
  all["description"] = description;
  return all;
}

Json list_of(Json item) {
  return {{"type", "array"}, {"minItems", 1}, {"items", std::move(item)}};
}

Json closed_object(Json properties) {
  return {
      {"type", "object"}, {"additionalProperties", false}, {"properties", std::move(properties)}};
}

Json nested(const Json& keys, const std::string& pointer) {
  return section(keys, "", pointer);
}

std::vector<std::string> paths_of(const Json& keys) {
  std::vector<std::string> paths;
  for (const auto& item : keys.items()) {
    const std::string key = item.key() + ".";
    for (std::size_t dot = key.find('.'); dot != std::string::npos; dot = key.find('.', dot + 1)) {
      if (std::count(paths.begin(), paths.end(), key.substr(0, dot)) == 0)
        paths.push_back(key.substr(0, dot));
    }
  }
  return paths;
}

std::string pattern_below(const std::string& path) {
  return "^" + with_dots_as("\\.", path + ".") + ".+$";
}

Json reference(const std::string& pointer, const std::string& path) {
  return {{"$ref", pointer + with_dots_as("/properties/", "." + path)}};
}

}  // namespace vp_npu::schema

#include "models/arch/config/settings.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "models/arch/config/builtin_files.hpp"
#include "models/arch/config/json_node.hpp"
#include "models/arch/config/lenient_json.hpp"
#include "models/arch/config/setting_checks.hpp"
#include "models/arch/config/spelling.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

using Json = nlohmann::ordered_json;

// File names and arguments need not be UTF-8.
std::string dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', true, Json::error_handler_t::replace);
}

Json to_json(const ParameterValue& value) {
  return std::visit([](const auto& held) { return Json(held); }, value);
}

void flatten(const Json& json, const std::string& key, const std::string& source, Layer layer,
             Settings& leaves) {
  check_key_limits({source, key}, leaves.size());
  if (!json.is_object() || json.empty()) {
    leaves.push_back({key,
                      scalar_of(json),
                      {source, printable(key), quoted_value(json)},
                      layer,
                      json.is_array() ? dump(json) : ""});
    return;
  }
  for (const auto& item : json.items()) {
    flatten(item.value(), key + "." + item.key(), source, layer, leaves);
  }
}

Settings leaves_of(const Json& json, const std::string& source, Layer layer) {
  if (!json.is_object()) {
    throw InputError({source}, std::string("the file holds a JSON ") + json.type_name(),
                     "write one object, in braces");
  }
  Settings leaves;
  for (const auto& item : json.items()) flatten(item.value(), item.key(), source, layer, leaves);
  std::set<std::string> keys;
  for (const Setting& leaf : leaves) {
    if (!keys.insert(leaf.key).second) {
      throw InputError(leaf.origin, "the key appears both dotted and nested", "remove one of them");
    }
  }
  return leaves;
}

}  // namespace

const Setting* find_setting(const Settings& settings, const std::string& key) {
  for (const Setting& setting : settings) {
    if (setting.key == key) return &setting;
  }
  return nullptr;
}

Settings parse_settings(const std::string& text, const std::string& source, Layer layer) {
  return leaves_of(without_schema(parse_json(text, source)), source, layer);
}

Settings read_settings(const std::filesystem::path& path, Layer layer) {
  if (const auto text = builtin_file(path))
    return parse_settings(std::string(*text), path.string(), layer);
  return leaves_of(read_settings_json(path), path.string(), layer);
}

Settings parse_assignment(const std::string& assignment) {
  const std::string source = kSetSource;
  const std::size_t equals = assignment.find('=');
  const std::string key(without_padding(std::string_view(assignment).substr(0, equals)));
  const std::string text(without_padding(std::string_view(assignment).substr(equals + 1)));
  if (equals == std::string::npos || key.empty() || text.empty()) {
    throw InputError({source, printable(assignment)}, "this is not KEY=VALUE",
                     "write it like decode.max_new_tokens=8");
  }
  Json value = text;
  try {
    value = parse_json(text, source + " " + printable(key));
  } catch (const InputError&) {
    // A bare word is text; a damaged object, list or string is not.
    if (text.find_first_of("{[\"") == 0) throw;
  }
  Settings leaves;
  flatten(value, key, source, Layer::kCommandLine, leaves);
  return leaves;
}

Setting default_setting(const std::string& key, const std::optional<ParameterValue>& value,
                        const std::string& source) {
  return {key, value, {source, key, value ? json_text(*value) : "null"}};
}

std::string json_text(const ParameterValue& value) {
  return dump(to_json(value));
}

std::string json_list(const std::vector<std::string>& texts) {
  return dump(texts);
}

std::string json_text(const Settings& settings) {
  Json root = Json::object();
  for (const Setting& setting : settings) {
    std::string pointer = "/" + setting.key;
    std::replace(pointer.begin(), pointer.end(), '.', '/');
    Json& place = root[Json::json_pointer(pointer)];
    place = setting.value ? to_json(*setting.value) : Json();
    if (!setting.list.empty()) place = Json::parse(setting.list);
  }
  return dump(root, 2);
}

}  // namespace vp_npu

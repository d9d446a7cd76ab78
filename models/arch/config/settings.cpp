#include "models/arch/config/settings.hpp"

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>

#include "models/arch/config/builtin_files.hpp"
#include "models/arch/config/lenient_json.hpp"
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

std::optional<ParameterValue> scalar_of(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_string()) return json.get<std::string>();
  if (!json.is_number()) return std::nullopt;
  const bool too_large = json.is_number_unsigned() &&
                         json.get<std::uint64_t>() > std::numeric_limits<std::int64_t>::max();
  if (json.is_number_float() || too_large) return json.get<double>();
  return json.get<std::int64_t>();
}

void flatten(const Json& json, const std::string& key, const std::string& source, Layer layer,
             Settings& leaves) {
  if (!json.is_object() || json.empty()) {
    leaves.push_back({key,
                      scalar_of(json),
                      {source, printable(key), printable(dump(json))},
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

std::string trimmed(const std::string& text) {
  const std::size_t first = text.find_first_not_of(' ');
  if (first == std::string::npos) return {};
  return text.substr(first, text.find_last_not_of(' ') + 1 - first);
}

}  // namespace

Settings parse_settings(const std::string& text, const std::string& source, Layer layer) {
  return leaves_of(parse_json(text, source), source, layer);
}

Settings read_settings(const std::filesystem::path& path, Layer layer) {
  if (const auto text = builtin_file(path))
    return parse_settings(std::string(*text), path.string(), layer);
  return leaves_of(read_json_file(path), path.string(), layer);
}

Settings parse_assignment(const std::string& assignment) {
  const std::string source = "--set";
  const std::size_t equals = assignment.find('=');
  const std::string key = trimmed(assignment.substr(0, equals));
  const std::string text = trimmed(assignment.substr(equals + 1));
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

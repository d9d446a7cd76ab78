#include "models/arch/config/json_node.hpp"

#include <algorithm>
#include <filesystem>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "models/arch/config/setting_checks.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr const char* kWriteObject = R"(write it as {"key": value})";

template <class Value>
Value checked(const JsonNode& node, const Parameter& parameter) {
  if (node.json.is_structured() || node.json.is_null())
    node.refuse("this must be one value", "give one");
  const Setting setting{
      node.key, scalar_of(node.json), {node.source, node.key, quoted_value(node.json)}};
  return std::get<Value>(checked_value(setting, parameter));
}

}  // namespace

std::optional<ParameterValue> scalar_of(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_string()) return json.get<std::string>();
  if (!json.is_number()) return std::nullopt;
  const bool too_large = json.is_number_unsigned() && json.get<std::uint64_t>() > INT64_MAX;
  if (json.is_number_float() || too_large) return json.get<double>();
  return json.get<std::int64_t>();
}

std::string quoted_value(const Json& json) {
  return printable(json.dump(-1, ' ', false, Json::error_handler_t::replace));
}

void JsonNode::refuse(const std::string& problem, const std::string& remedy) const {
  throw InputError({source, printable(key), json.is_structured() ? "" : quoted_value(json)},
                   problem, remedy);
}

bool JsonNode::has(const char* name) const {
  return json.contains(name) && !json[name].is_null();
}

JsonNode JsonNode::operator[](const std::string& name) const {
  return {json.at(name), source, key.empty() ? name : key + "." + name};
}

void JsonNode::allow_only(const std::vector<std::string>& names) const {
  if (!json.is_object()) refuse("this must be an object", kWriteObject);
  for (const auto& [name, value] : json.items()) {
    if (std::count(names.begin(), names.end(), name) != 0) continue;
    throw InputError({source, (key.empty() ? "" : key + ".") + printable(name)}, "unknown key",
                     suggest_choice(name, names));
  }
}

std::vector<JsonNode> JsonNode::items() const {
  if (!json.is_array() || json.empty()) refuse("this must be a list", "write it as [one, two]");
  std::vector<JsonNode> nodes;
  for (const Json& item : json)
    nodes.push_back({item, source, fmt::format("{}[{}]", key, nodes.size())});
  return nodes;
}

std::vector<std::pair<std::string, JsonNode>> JsonNode::members() const {
  if (!json.is_object()) refuse("this must be an object", kWriteObject);
  std::vector<std::pair<std::string, JsonNode>> nodes;
  for (const auto& [name, value] : json.items()) {
    check_key_limits({source, name}, nodes.size());
    nodes.emplace_back(name, JsonNode{value, source, (key.empty() ? "" : key + ".") + name});
  }
  return nodes;
}

std::uint32_t JsonNode::count() const {
  return checked<std::int64_t>(*this, Parameter::integer(key, 0, 0, UINT32_MAX, ""));
}

double JsonNode::real(double most) const {
  return checked<double>(*this, Parameter::real(key, 0, 0, most, ""));
}

bool JsonNode::flag() const {
  return checked<bool>(*this, Parameter::flag(key, false, ""));
}

std::string JsonNode::text() const {
  return checked<std::string>(*this, {key, std::string()});
}

std::string JsonNode::choice(const std::vector<std::string>& choices) const {
  return checked<std::string>(*this, Parameter::choice(key, choices, ""));
}

std::string JsonNode::path() const {
  const fs::path given = text();
  const fs::path beside = fs::path(source).parent_path() / given;
  std::error_code unreachable;
  return given.has_parent_path() || fs::exists(beside, unreachable) ? beside : given;
}

}  // namespace vp_npu

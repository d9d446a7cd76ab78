#include "compiler/checkpoint/config_section.hpp"

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <string_view>

#include "compiler/checkpoint/gguf_file.hpp"
#include "models/arch/config/json_node.hpp"
#include "models/arch/config/lenient_json.hpp"
#include "models/arch/config/settings.hpp"
#include "models/arch/config/spelling.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

constexpr std::int64_t kMaxCount = 1 << 30;

template <class Value>
std::optional<Value> spelt_as(const nlohmann::ordered_json& json) {
  const std::optional<ParameterValue> written = scalar_of(json);
  const auto meant = written ? value_meant(*written, {"", Value()}) : std::nullopt;
  return meant ? std::optional(std::get<Value>(*meant)) : std::nullopt;
}

std::optional<double> as_finite(const nlohmann::ordered_json& json) {
  const std::optional<double> number = spelt_as<double>(json);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<double> as_positive(const nlohmann::ordered_json& json) {
  const std::optional<double> number = as_finite(json);
  return number > 0 ? number : std::nullopt;
}

std::optional<std::int64_t> as_count(const nlohmann::ordered_json& json) {
  const std::optional<std::int64_t> number = spelt_as<std::int64_t>(json);
  return number && *number > 0 && *number <= kMaxCount ? number : std::nullopt;
}

}  // namespace

// JSON that keeps its keys in order searches them one by one, and an index of shards has many.
struct ConfigSection::Object {
  explicit Object(Json members) : json(std::move(members)) {
    for (const auto& [key, value] : json.get_ref<const Json::object_t&>()) by_key[key] = &value;
  }

  Json json;
  std::map<std::string_view, const Json*> by_key;
};

ConfigSection::ConfigSection(Json object, std::string source, std::string prefix)
    : object_(std::make_shared<const Object>(std::move(object))),
      source_(std::move(source)),
      prefix_(std::move(prefix)) {}

ConfigSection ConfigSection::read(const std::filesystem::path& path) {
  nlohmann::ordered_json object = read_json_file(path);
  if (!object.is_object()) {
    throw InputError({path.string()}, std::string("the file holds a JSON ") + object.type_name(),
                     "check that it is the right file");
  }
  return {std::move(object), path.string(), ""};
}

ConfigSection ConfigSection::of(const GgufFile& file, const std::string& prefix) {
  nlohmann::ordered_json object = nlohmann::ordered_json::object();
  for (const std::string& key : file.keys()) {
    if (!starts_with(key, prefix)) continue;
    nlohmann::ordered_json values = nlohmann::ordered_json::array();
    for (const ParameterValue& value : file.values(key)) {
      std::visit([&](const auto& held) { values.push_back(held); }, value);
    }
    object[key.substr(prefix.size())] = std::move(file.is_array(key) ? values : values.front());
  }
  return {std::move(object), file.file()->path(), prefix};
}

std::vector<std::string> ConfigSection::keys() const {
  std::vector<std::string> all;
  for (const auto& item : object_->json.items()) all.push_back(item.key());
  return all;
}

const ConfigSection::Json& ConfigSection::at(const std::string& key) const {
  static const Json absent;
  const auto found = object_->by_key.find(key);
  return found == object_->by_key.end() ? absent : *found->second;
}

bool ConfigSection::has(const std::string& key) const {
  return !at(key).is_null();
}

bool ConfigSection::is_null(const std::string& key) const {
  return object_->by_key.count(key) != 0 && !has(key);
}

bool ConfigSection::is_list(const std::string& key) const {
  return at(key).is_array();
}

bool ConfigSection::is_string(const std::string& key) const {
  return at(key).is_string();
}

bool ConfigSection::enables(const std::string& key) const {
  if (const std::optional<bool> flag = spelt_as<bool>(at(key))) return *flag;
  const std::optional<double> number = spelt_as<double>(at(key));
  return number ? *number != 0 : !at(key).empty();
}

template <class Value>
Given<Value> ConfigSection::single(const std::string& key, const std::optional<Value>& fallback,
                                   std::optional<Value> (*convert)(const Json&),
                                   const char* expected) const {
  if (!has(key)) {
    if (!fallback) refuse(key, "the key is missing");
    return {*fallback, {source_, printable(prefix_ + key), json_text(ParameterValue(*fallback))}};
  }
  const std::optional<Value> value = convert(at(key));
  if (!value) refuse(key, std::string("expected ") + expected);
  return {*value, origin(key)};
}

template <class Value>
std::vector<Value> ConfigSection::list(const std::string& key,
                                       std::optional<Value> (*convert)(const Json&),
                                       const char* expected) const {
  std::vector<Value> values;
  if (!has(key)) return values;
  for (const Json& element : is_list(key) ? at(key) : Json::array({at(key)})) {
    const std::optional<Value> value = convert(element);
    if (!value) refuse(key, std::string("expected ") + expected);
    values.push_back(*value);
  }
  return values;
}

Given<std::int64_t> ConfigSection::count(const std::string& key,
                                         std::optional<std::int64_t> fallback) const {
  return single(key, fallback, as_count, "one whole number from 1 to 2^30");
}

Given<std::int64_t> ConfigSection::size(const std::string& key, std::int64_t fallback) const {
  if (is_null(key)) refuse(key, "a model cannot do without this size");
  return count(key, fallback);
}

Given<double> ConfigSection::positive(const std::string& key,
                                      std::optional<double> fallback) const {
  return single(key, fallback, as_positive, "one number above 0");
}

Given<bool> ConfigSection::flag(const std::string& key, bool fallback) const {
  return single<bool>(key, fallback, spelt_as<bool>, "true or false");
}

Given<std::string> ConfigSection::text(const std::string& key, const char* fallback) const {
  return single<std::string>(key, fallback ? std::optional<std::string>(fallback) : std::nullopt,
                             spelt_as<std::string>, "text");
}

std::vector<double> ConfigSection::numbers(const std::string& key) const {
  return list<double>(key, as_finite, "numbers");
}

std::vector<bool> ConfigSection::flags(const std::string& key) const {
  return list<bool>(key, spelt_as<bool>, "a list of true and false");
}

std::vector<std::string> ConfigSection::texts(const std::string& key) const {
  return list<std::string>(key, spelt_as<std::string>, "a list of names");
}

ConfigSection ConfigSection::section(const std::string& key) const {
  if (has(key) && !at(key).is_object()) refuse(key, "expected an object");
  return {has(key) ? at(key) : nlohmann::ordered_json::object(), source_, prefix_ + key + "."};
}

Origin ConfigSection::origin(const std::string& key) const {
  return {source_, printable(prefix_ + key), has(key) ? quoted_value(at(key)) : ""};
}

void ConfigSection::refuse(const std::string& key, const std::string& problem) const {
  throw InputError(origin(key), problem, kCorrectIt);
}

}  // namespace vp_npu

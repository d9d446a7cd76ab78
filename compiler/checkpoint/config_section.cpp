#include "compiler/checkpoint/config_section.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "compiler/checkpoint/gguf_file.hpp"
#include "models/arch/config/lenient_json.hpp"
#include "models/arch/config/settings.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

constexpr double kMaxCount = 1 << 30;

bool is_number(const nlohmann::ordered_json& json) {
  return json.is_number() && std::isfinite(json.get<double>());
}

bool is_positive(const nlohmann::ordered_json& json) {
  return is_number(json) && json.get<double>() > 0;
}

bool is_count(const nlohmann::ordered_json& json) {
  if (!is_positive(json)) return false;
  const auto value = json.get<double>();
  return value <= kMaxCount && value == std::floor(value);
}

bool is_flag(const nlohmann::ordered_json& json) {
  return json.is_boolean();
}

bool is_text(const nlohmann::ordered_json& json) {
  return json.is_string();
}

}  // namespace

ConfigSection::ConfigSection(nlohmann::ordered_json object, std::string source, std::string prefix)
    : object_(std::make_shared<const nlohmann::ordered_json>(std::move(object))),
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
  for (const auto& item : object_->items()) all.push_back(item.key());
  return all;
}

bool ConfigSection::has(const std::string& key) const {
  return object_->contains(key) && !is_null(key);
}

bool ConfigSection::is_null(const std::string& key) const {
  return object_->contains(key) && object_->at(key).is_null();
}

bool ConfigSection::is_list(const std::string& key) const {
  return has(key) && object_->at(key).is_array();
}

bool ConfigSection::is_string(const std::string& key) const {
  return has(key) && object_->at(key).is_string();
}

bool ConfigSection::enables(const std::string& key) const {
  if (!has(key)) return false;
  const nlohmann::ordered_json& value = object_->at(key);
  if (value.is_boolean()) return value.get<bool>();
  return value.is_number() ? value.get<double>() != 0 : !value.empty();
}

template <class Value>
Given<Value> ConfigSection::single(const std::string& key, const std::optional<Value>& fallback,
                                   bool (*accepts)(const nlohmann::ordered_json&),
                                   const char* expected) const {
  if (!has(key)) {
    if (!fallback) refuse(key, "the key is missing");
    return {*fallback, {source_, printable(prefix_ + key), json_text(ParameterValue(*fallback))}};
  }
  if (!accepts(object_->at(key))) refuse(key, std::string("expected ") + expected);
  return {object_->at(key).get<Value>(), origin(key)};
}

template <class Value>
std::vector<Value> ConfigSection::list(const std::string& key,
                                       bool (*accepts)(const nlohmann::ordered_json&),
                                       const char* expected) const {
  std::vector<Value> values;
  if (!has(key)) return values;
  for (const nlohmann::ordered_json& element :
       is_list(key) ? object_->at(key) : nlohmann::ordered_json::array({object_->at(key)})) {
    if (!accepts(element)) refuse(key, std::string("expected ") + expected);
    values.push_back(element.get<Value>());
  }
  return values;
}

Given<std::int64_t> ConfigSection::count(const std::string& key,
                                         std::optional<std::int64_t> fallback) const {
  return single(key, fallback, is_count, "one whole number from 1 to 2^30");
}

Given<double> ConfigSection::positive(const std::string& key,
                                      std::optional<double> fallback) const {
  return single(key, fallback, is_positive, "one number above 0");
}

Given<bool> ConfigSection::flag(const std::string& key, bool fallback) const {
  return single<bool>(key, fallback, is_flag, "true or false");
}

Given<std::string> ConfigSection::text(const std::string& key, const char* fallback) const {
  return single(key, fallback ? std::optional<std::string>(fallback) : std::nullopt, is_text,
                "text");
}

std::vector<double> ConfigSection::numbers(const std::string& key) const {
  return list<double>(key, is_number, "numbers");
}

std::vector<bool> ConfigSection::flags(const std::string& key) const {
  return list<bool>(key, is_flag, "a list of true and false");
}

std::vector<std::string> ConfigSection::texts(const std::string& key) const {
  return list<std::string>(key, is_text, "a list of names");
}

ConfigSection ConfigSection::section(const std::string& key) const {
  if (has(key) && !object_->at(key).is_object()) refuse(key, "expected an object");
  return {has(key) ? object_->at(key) : nlohmann::ordered_json::object(), source_,
          prefix_ + key + "."};
}

Origin ConfigSection::origin(const std::string& key) const {
  Origin origin{source_, printable(prefix_ + key)};
  if (has(key)) {
    origin.value = printable(
        object_->at(key).dump(-1, ' ', true, nlohmann::ordered_json::error_handler_t::replace));
  }
  return origin;
}

void ConfigSection::refuse(const std::string& key, const std::string& problem) const {
  throw InputError(origin(key), problem, "correct it, or download the model again");
}

}  // namespace vp_npu

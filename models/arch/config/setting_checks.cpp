#include "models/arch/config/setting_checks.hpp"

#include <algorithm>
#include <fmt/core.h>

#include "models/arch/config/spelling.hpp"
#include "models/arch/config/wording.hpp"
#include "models/arch/limits.hpp"

namespace vp_npu {
namespace {

[[noreturn]] void refuse_number(const Setting& setting, const Parameter& parameter,
                                bool is_number) {
  const bool whole = std::holds_alternative<std::int64_t>(parameter.default_value);
  const std::string kind = whole ? "a whole number" : "a number";
  const bool is_text = setting.value && std::holds_alternative<std::string>(*setting.value);
  throw InputError(
      setting.origin, is_number ? "out of range" : "this is not " + kind,
      fmt::format("give {} from {:.16g} to {:.16g}{}", kind, parameter.lowest, parameter.highest,
                  is_text && !is_number ? ", without units or thousands separators" : ""));
}

[[noreturn]] void refuse_text(const Setting& setting, const std::vector<std::string>& choices) {
  if (setting.value && std::holds_alternative<std::string>(*setting.value)) {
    throw InputError(setting.origin, "no such choice",
                     suggest_choice(std::get<std::string>(*setting.value), choices));
  }
  throw InputError(setting.origin, "this is not text",
                   choices.empty() ? "put it in double quotes" : "use " + one_of(choices));
}

// The keys and sections directly below `prefix`, which is empty or ends in a dot.
std::vector<std::string> names_below(const std::string& prefix,
                                     const std::vector<std::string>& known) {
  std::vector<std::string> names;
  for (const std::string& key : known) {
    if (!starts_with(key, prefix)) continue;
    const std::string rest = key.substr(prefix.size());
    const std::string name = rest.substr(0, rest.find('.'));
    if (std::count(names.begin(), names.end(), name) == 0) names.push_back(name);
  }
  return names;
}

std::string remedy_for_unknown(const Setting& setting, const std::vector<std::string>& known) {
  // --set writes a prefix before hardware keys, and so must the suggestion.
  const std::string& written = setting.origin.key;
  const std::size_t key_at = written.rfind(setting.key);
  const std::string prefix = key_at == std::string::npos ? "" : written.substr(0, key_at);
  const std::string section = setting.key.substr(0, setting.key.rfind('.') + 1);
  if (!section.empty() &&
      std::count(known.begin(), known.end(), section.substr(0, section.size() - 1)) > 0) {
    return "give " + prefix + section.substr(0, section.size() - 1) + " one plain value";
  }
  if (const auto meant = nearest(setting.key, known))
    return "did you mean " + prefix + *meant + "?";
  const std::vector<std::string> siblings = names_below(section, known);
  return "remove it, or use " + one_of(siblings.empty() ? names_below("", known) : siblings);
}

}  // namespace

ParameterValue checked_value(const Setting& setting, const Parameter& parameter) {
  const std::optional<ParameterValue> value =
      setting.value ? value_meant(*setting.value, parameter) : std::nullopt;
  if (std::holds_alternative<std::string>(parameter.default_value)) {
    if (!value) refuse_text(setting, parameter.choices);
    return *value;
  }
  if (std::holds_alternative<bool>(parameter.default_value)) {
    if (!value) throw InputError(setting.origin, "this is not a flag", "write true or false");
    return *value;
  }
  if (!value) refuse_number(setting, parameter, /*is_number=*/false);
  const auto* integer = std::get_if<std::int64_t>(&*value);
  const double number =
      integer != nullptr ? static_cast<double>(*integer) : std::get<double>(*value);
  if (number < parameter.lowest || number > parameter.highest)
    refuse_number(setting, parameter, /*is_number=*/true);
  return *value;
}

std::string checked_text(const Setting& setting) {
  return std::get<std::string>(checked_value(setting, {setting.key, std::string()}));
}

void check_key_limits(const Origin& origin, std::size_t earlier) {
  if (origin.key.size() > kMaxKeyBytes) {
    throw InputError({origin.source, printable(origin.key)},
                     "the key is " + over_limit(kMaxKeyBytes), "check that it is the right file");
  }
  if (earlier >= kMaxSettings) {
    throw InputError({origin.source}, "this is " + over_limit(kMaxSettings, "keys"),
                     "check that it is the right file");
  }
}

void refuse_unknown_key(const Setting& setting, const std::vector<std::string>& known) {
  const std::vector<std::string> members = names_below(setting.key + ".", known);
  if (members.empty()) {
    throw UnknownKeyError(setting.origin, "unknown key", remedy_for_unknown(setting, known));
  }
  // With --set, null would have to take out what the section holds already.
  const bool is_left_out = setting.is_null() && setting.layer != Layer::kCommandLine;
  if (setting.origin.value != "{}" && !is_left_out) {
    throw InputError(setting.origin, "this is a section, not a value",
                     "give keys inside it: " + one_of(members));
  }
}

}  // namespace vp_npu

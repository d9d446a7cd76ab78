#include "models/arch/config/setting_checks.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

template <class T>
const T* held(const Setting& setting) {
  return setting.value ? std::get_if<T>(&*setting.value) : nullptr;
}

std::string without_quotes_if_text(const Setting& setting) {
  return held<std::string>(setting) != nullptr ? ", without quotes or units" : "";
}

ParameterValue checked_number(const Setting& setting, const Parameter& parameter) {
  const bool whole = std::holds_alternative<std::int64_t>(parameter.default_value);
  const std::string kind = whole ? "a whole number" : "a number";
  const std::string remedy =
      fmt::format("give {} from {:.16g} to {:.16g}{}", kind, parameter.lowest, parameter.highest,
                  without_quotes_if_text(setting));
  const auto* integer = held<std::int64_t>(setting);
  const auto* real = held<double>(setting);
  if (integer == nullptr && (real == nullptr || (whole && *real != std::floor(*real)))) {
    throw InputError(setting.origin, "this is not " + kind, remedy);
  }
  const double number = integer != nullptr ? static_cast<double>(*integer) : *real;
  if (number < parameter.lowest || number > parameter.highest) {
    throw InputError(setting.origin, "out of range", remedy);
  }
  if (!whole) return number;
  return integer != nullptr ? *integer : static_cast<std::int64_t>(number);
}

ParameterValue checked_text(const Setting& setting, const std::vector<std::string>& choices) {
  const auto* text = held<std::string>(setting);
  if (text == nullptr) {
    throw InputError(setting.origin, "this is not text",
                     choices.empty() ? "put it in double quotes" : "use " + one_of(choices));
  }
  if (!choices.empty() && std::count(choices.begin(), choices.end(), *text) == 0) {
    throw InputError(setting.origin, "no such choice", suggest_choice(*text, choices));
  }
  return *text;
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
  if (std::holds_alternative<std::string>(parameter.default_value)) {
    return checked_text(setting, parameter.choices);
  }
  if (!std::holds_alternative<bool>(parameter.default_value)) {
    return checked_number(setting, parameter);
  }
  if (const bool* flag = held<bool>(setting)) return *flag;
  throw InputError(setting.origin, "this is not a flag", "write true or false, without quotes");
}

void refuse_unknown_key(const Setting& setting, const std::vector<std::string>& known) {
  const std::vector<std::string> members = names_below(setting.key + ".", known);
  if (members.empty()) {
    throw InputError(setting.origin, "unknown key", remedy_for_unknown(setting, known));
  }
  if (setting.origin.value != "{}") {
    throw InputError(setting.origin, "this is a section, not a value",
                     "give keys inside it: " + one_of(members));
  }
}

}  // namespace vp_npu

// How a component model declares its parameters, and how it reads their values.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace vp_npu {

using ParameterValue = std::variant<bool, std::int64_t, double, std::string>;

// The default's type is the parameter's type.
struct Parameter {
  std::string name;
  ParameterValue default_value;
  std::string help;
  double lowest = 0;
  double highest = 0;
  std::vector<std::string> choices;

  static Parameter flag(std::string name, bool value, std::string help) {
    return {std::move(name), value, std::move(help), 0, 0, {}};
  }
  static Parameter integer(std::string name, std::int64_t value, double lowest, double highest,
                           std::string help) {
    return {std::move(name), value, std::move(help), lowest, highest, {}};
  }
  static Parameter real(std::string name, double value, double lowest, double highest,
                        std::string help) {
    return {std::move(name), value, std::move(help), lowest, highest, {}};
  }
  // The first choice is the default.
  static Parameter choice(std::string name, const std::vector<std::string>& choices,
                          std::string help) {
    return {std::move(name), choices.front(), std::move(help), 0, 0, choices};
  }
};

// Checked values, one for each declared parameter.
struct Parameters {
  std::map<std::string, ParameterValue> values;

  bool flag(const std::string& name) const { return std::get<bool>(values.at(name)); }
  std::int64_t integer(const std::string& name) const {
    return std::get<std::int64_t>(values.at(name));
  }
  double real(const std::string& name) const { return std::get<double>(values.at(name)); }
  const std::string& text(const std::string& name) const {
    return std::get<std::string>(values.at(name));
  }
};

}  // namespace vp_npu

// A value in a JSON file, which knows its place. What does not suit is an InputError that names it.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "models/arch/config/parameters.hpp"

namespace vp_npu {

// None for null, a list or an object.
std::optional<ParameterValue> scalar_of(const nlohmann::ordered_json& json);

// As a message shows it.
std::string quoted_value(const nlohmann::ordered_json& json);

struct JsonNode {
  const nlohmann::ordered_json& json;
  std::string source;
  std::string key;

  [[noreturn]] void refuse(const std::string& problem, const std::string& remedy) const;

  bool has(const char* name) const;  // null counts as left out
  JsonNode operator[](const std::string& name) const;
  void allow_only(const std::vector<std::string>& names) const;
  std::vector<JsonNode> items() const;  // at least one
  std::vector<std::pair<std::string, JsonNode>> members() const;

  std::uint32_t count() const;
  double real(double most) const;  // from 0
  bool flag() const;
  std::string text() const;
  std::string choice(const std::vector<std::string>& choices) const;
  // From the file's folder. A bare name that is not there stays, as it may be a shipped file's.
  std::string path() const;
};

}  // namespace vp_npu

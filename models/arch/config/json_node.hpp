// A value in a JSON file, which knows its place. What does not suit is an InputError that names it.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace vp_npu {

struct JsonNode {
  const nlohmann::ordered_json& json;
  std::string source;
  std::string key;

  [[noreturn]] void refuse(const std::string& problem, const std::string& remedy) const;

  bool has(const char* name) const;  // null counts as left out
  JsonNode operator[](const std::string& name) const;
  void allow_only(const std::vector<std::string>& names) const;
  std::vector<JsonNode> items() const;  // at least one

  std::uint32_t count() const;
  double real(double most) const;  // from 0
  bool flag() const;
  std::string text() const;
  std::string choice(const std::vector<std::string>& choices) const;
  // From the file's folder. A bare name that is not there stays, as it may be a shipped file's.
  std::string path() const;
};

}  // namespace vp_npu

#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "models/arch/config/input_error.hpp"

namespace vp_npu {

class GgufFile;

constexpr const char* kCorrectIt = "correct it, or download the model again";

template <class Value>
struct Given {
  Value value;
  Origin origin;
};

// Checked values from an object of config.json, or from a model's keys in a GGUF file. A key that
// is absent or null takes the fallback. Every failure is an InputError.
class ConfigSection {
 public:
  static ConfigSection read(const std::filesystem::path& path);
  // The keys that start with `prefix`, without it.
  static ConfigSection of(const GgufFile& file, const std::string& prefix);

  std::vector<std::string> keys() const;
  bool has(const std::string& key) const;  // and it is not null
  bool is_null(const std::string& key) const;
  bool is_list(const std::string& key) const;
  bool is_string(const std::string& key) const;
  // Whether it has the key, other than as false, 0 or something empty.
  bool enables(const std::string& key) const;

  // From 1 to 2^30, so that a product of two cannot overflow.
  Given<std::int64_t> count(const std::string& key,
                            std::optional<std::int64_t> fallback = {}) const;
  // A count for which null is an error, as it is to transformers.
  Given<std::int64_t> size(const std::string& key, std::int64_t fallback) const;
  Given<double> positive(const std::string& key, std::optional<double> fallback = {}) const;
  Given<bool> flag(const std::string& key, bool fallback) const;
  Given<std::string> text(const std::string& key, const char* fallback = nullptr) const;

  // Empty for an absent key. A single value counts as a list of one.
  std::vector<double> numbers(const std::string& key) const;
  std::vector<bool> flags(const std::string& key) const;
  std::vector<std::string> texts(const std::string& key) const;

  ConfigSection section(const std::string& key) const;  // empty for an absent key

  Origin origin(const std::string& key) const;
  [[noreturn]] void refuse(const std::string& key, const std::string& problem) const;

 private:
  using Json = nlohmann::ordered_json;

  ConfigSection(Json object, std::string source, std::string prefix);

  const Json& at(const std::string& key) const;  // null for an absent key

  template <class Value>
  Given<Value> single(const std::string& key, const std::optional<Value>& fallback,
                      std::optional<Value> (*convert)(const Json&), const char* expected) const;
  template <class Value>
  std::vector<Value> list(const std::string& key, std::optional<Value> (*convert)(const Json&),
                          const char* expected) const;

  struct Object;

  std::shared_ptr<const Object> object_;
  std::string source_;
  std::string prefix_;
};

}  // namespace vp_npu

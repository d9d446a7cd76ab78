#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "models/arch/config/input_error.hpp"

namespace vp_npu::tokenizing {

constexpr const char* kDamagedRemedy = "the file may be damaged, so download it again";

// A place in a JSON document, which must outlive it. Null and missing are alike, and a value of the
// wrong type is an InputError that names the place.
class Field {
 public:
  Field(const nlohmann::json& value, std::string source, std::string key = {});

  Field operator[](const std::string& name) const;
  std::vector<Field> items() const;  // none if missing
  // This stage alone, or the members of a "Sequence", which lists them under `list_name`.
  std::vector<Field> stages(const std::string& list_name) const;

  bool present() const;
  bool is_text() const;
  std::string text() const;
  std::string text_or(const std::string& otherwise) const;
  bool flag_or(bool otherwise) const;
  double number() const;
  std::uint32_t id() const;  // a whole number below kMaxTokens

  Origin origin() const;
  [[noreturn]] void refuse(const std::string& problem) const;
  [[noreturn]] void unsupported(const std::vector<std::string>& supported) const;

 private:
  void expect(bool holds, const std::string& what) const;

  const nlohmann::json* value_;
  std::string source_;
  std::string key_;
};

}  // namespace vp_npu::tokenizing

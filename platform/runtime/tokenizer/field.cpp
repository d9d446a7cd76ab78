#include "platform/runtime/tokenizer/field.hpp"

#include <nlohmann/json.hpp>
#include <utility>

#include "models/arch/config/wording.hpp"
#include "platform/runtime/tokenizer/vocabulary.hpp"

namespace vp_npu::tokenizing {

Field::Field(const nlohmann::json& value, std::string source, std::string key)
    : value_(&value), source_(std::move(source)), key_(std::move(key)) {}

Field Field::operator[](const std::string& name) const {
  static const nlohmann::json missing;
  expect(!present() || value_->is_object(), "an object");
  const auto found = value_->find(name);
  return {found == value_->end() ? missing : *found, source_,
          key_.empty() ? name : key_ + "." + name};
}

std::vector<Field> Field::items() const {
  expect(!present() || value_->is_array(), "a list");
  std::vector<Field> fields;
  for (const nlohmann::json& item : *value_) {
    fields.emplace_back(item, source_, key_ + "[" + std::to_string(fields.size()) + "]");
  }
  return fields;
}

std::vector<Field> Field::stages(const std::string& list_name) const {
  if (!present()) return {};
  if ((*this)["type"].text() != "Sequence") return {*this};
  expect((*this)[list_name].present(), "a Sequence with \"" + list_name + "\"");
  std::vector<Field> fields;
  for (const Field& item : (*this)[list_name].items()) {
    for (Field& stage : item.stages(list_name)) fields.push_back(std::move(stage));
  }
  return fields;
}

bool Field::present() const {
  return !value_->is_null();
}

bool Field::is_text() const {
  return value_->is_string();
}

std::string Field::text() const {
  expect(is_text(), "a string");
  return value_->get<std::string>();
}

std::string Field::text_or(const std::string& otherwise) const {
  return present() ? text() : otherwise;
}

bool Field::flag_or(bool otherwise) const {
  if (!present()) return otherwise;
  expect(value_->is_boolean(), "true or false");
  return value_->get<bool>();
}

double Field::number() const {
  expect(value_->is_number(), "a number");
  return value_->get<double>();
}

std::uint32_t Field::id() const {
  expect(value_->is_number_integer() && number() >= 0 && number() < kMaxTokens,
         "a whole number below " + std::to_string(kMaxTokens));
  return value_->get<std::uint32_t>();
}

Origin Field::origin() const {
  if (!present() || value_->is_structured()) return {source_, key_};
  return {source_, key_, printable(is_text() ? '"' + text() + '"' : value_->dump())};
}

void Field::refuse(const std::string& problem) const {
  throw InputError(origin(), problem, kDamagedRemedy);
}

void Field::unsupported(const std::vector<std::string>& supported) const {
  throw InputError(origin(), "not supported", "use a tokenizer with " + one_of(supported));
}

void Field::expect(bool holds, const std::string& what) const {
  if (!holds) refuse((present() ? "must be " : "is missing, and must be ") + what);
}

}  // namespace vp_npu::tokenizing

#include "models/arch/config/spelling.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "models/arch/config/json_node.hpp"

namespace vp_npu {
namespace {

constexpr std::size_t kLongestNumber = 64;

// "float" is missing on purpose: it has 32 bits in PyTorch and 64 in NumPy.
constexpr std::array<std::pair<std::string_view, std::string_view>, 11> kFormatNames{
    {{"float16", "fp16"},
     {"f16", "fp16"},
     {"half", "fp16"},
     {"bfloat16", "bf16"},
     {"float32", "fp32"},
     {"f32", "fp32"},
     {"i4", "int4"},
     {"i8", "int8"},
     {"i16", "int16"},
     {"i32", "int32"},
     {"u16", "uint16"}}};

std::string_view own_format_name(std::string_view text) {
  for (const std::string_view prefix : {"torch.", "numpy.", "np."}) {
    if (same_word(text.substr(0, prefix.size()), prefix)) text.remove_prefix(prefix.size());
  }
  for (const auto& [foreign, own] : kFormatNames) {
    if (same_word(text, foreign)) return own;
  }
  return text;
}

std::optional<ParameterValue> number_in(std::string_view text) {
  if (text.size() > kLongestNumber) return std::nullopt;
  const auto json = nlohmann::ordered_json::parse(text, nullptr, /*allow_exceptions=*/false);
  return json.is_number() ? scalar_of(json) : std::nullopt;
}

// In much of the world "32.000" is 32000.
bool may_group_thousands(std::string_view text) {
  const std::size_t point = text.find('.');
  return point <= 3 && text.substr(point) == ".000" && text.front() != '0';
}

// One beyond 63 bits becomes the nearest within them, which no range takes.
std::optional<ParameterValue> whole_number_in(const ParameterValue& number) {
  const auto* real = std::get_if<double>(&number);
  if (real == nullptr) return number;
  if (*real != std::floor(*real)) return std::nullopt;
  if (std::abs(*real) >= 0x1p63) return *real > 0 ? INT64_MAX : INT64_MIN;
  return static_cast<std::int64_t>(*real);
}

std::optional<ParameterValue> number_meant(const ParameterValue& value, bool whole) {
  std::optional<ParameterValue> number = value;
  if (const auto* padded = std::get_if<std::string>(&value)) {
    const std::string_view text = without_padding(*padded);
    number = whole && may_group_thousands(text) ? std::nullopt : number_in(text);
  }
  if (!number || std::holds_alternative<bool>(*number)) return std::nullopt;
  if (whole) return whole_number_in(*number);
  if (const auto* integer = std::get_if<std::int64_t>(&*number))
    return static_cast<double>(*integer);
  return number;
}

}  // namespace

std::string_view without_padding(std::string_view text) {
  constexpr std::string_view kPadding = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kPadding), text.size()));
  return text.substr(0, text.find_last_not_of(kPadding) + 1);
}

bool same_word(std::string_view one, std::string_view other) {
  const auto folded = [](unsigned char letter) {
    return letter == ' ' || letter == '-' ? '_' : std::tolower(letter);
  };
  one = without_padding(one);
  other = without_padding(other);
  return std::equal(one.begin(), one.end(), other.begin(), other.end(),
                    [&](char a, char b) { return folded(a) == folded(b); });
}

std::optional<std::string> choice_meant(std::string_view text,
                                        const std::vector<std::string>& choices) {
  // A plug-in's choices may differ in their case alone.
  if (std::count(choices.begin(), choices.end(), text) != 0) return std::string(text);
  for (const std::string_view word : {text, own_format_name(without_padding(text))}) {
    for (const std::string& choice : choices) {
      if (same_word(word, choice)) return choice;
    }
  }
  return std::nullopt;
}

std::optional<ParameterValue> value_meant(const ParameterValue& value, const Parameter& parameter) {
  const auto* text = std::get_if<std::string>(&value);
  if (std::holds_alternative<std::string>(parameter.default_value)) {
    if (text == nullptr) return std::nullopt;
    if (parameter.choices.empty()) return value;
    return choice_meant(*text, parameter.choices);
  }
  if (!std::holds_alternative<bool>(parameter.default_value))
    return number_meant(value, std::holds_alternative<std::int64_t>(parameter.default_value));
  if (std::holds_alternative<bool>(value)) return value;
  if (text == nullptr || !(same_word(*text, "true") || same_word(*text, "false")))
    return std::nullopt;
  return same_word(*text, "true");
}

}  // namespace vp_npu

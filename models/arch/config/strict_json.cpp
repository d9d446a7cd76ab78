#include "models/arch/config/strict_json.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace vp_npu {
namespace {

constexpr std::string_view kSpace = " \t\r\n";
constexpr std::string_view kNumberCharacters = "0123456789+-.eE";

// Positions past the end are the text's size, where a std::string reads as '\0'.
std::size_t skip(const std::string& text, std::size_t at, std::string_view characters) {
  return std::min(text.find_first_not_of(characters, at), text.size());
}

std::size_t end_of_string(const std::string& text, std::size_t quote) {
  std::size_t at = quote + 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text.size());
}

void overwrite(std::string& text, std::size_t begin, std::size_t end, std::string with = {}) {
  with.resize(end - begin, ' ');
  text.replace(begin, with.size(), with);
}

std::size_t blank_comment(std::string& text, std::size_t at) {
  std::size_t end = at + 1;
  if (text[at] == '#' || text.compare(at, 2, "//") == 0) {
    end = std::min(text.find_first_of("\r\n", at), text.size());
  } else if (text.compare(at, 2, "/*") == 0) {
    end = text.find("*/", at + 2);
    if (end == std::string::npos) return text.size();
    end += 2;
  } else {
    return end;
  }
  overwrite(text, at, end);
  return end;
}

// Only a comma that follows a value is trailing: "[,]" stays an error.
std::size_t blank_trailing_comma(std::string& text, std::size_t at) {
  const std::size_t next = skip(text, at + 1, kSpace);
  if (text[at] == ',' && (text[next] == '}' || text[next] == ']')) text[at] = ' ';
  const bool opens = text[at] == '{' || text[at] == '[';
  return opens && text[next] == ',' ? next + 1 : next;
}

std::optional<std::int64_t> integer_in(const std::string& text, std::size_t at, std::size_t end) {
  std::int64_t value = 0;
  const auto [stop, error] = std::from_chars(text.data() + at, text.data() + end, value);
  if (error != std::errc() || stop != text.data() + end) return std::nullopt;
  return value;
}

std::size_t multiply_out(std::string& text, std::size_t at) {
  std::size_t end = skip(text, at, kNumberCharacters);
  std::optional<std::int64_t> product = integer_in(text, at, end);
  while (product) {
    const std::size_t star = skip(text, end, kSpace);
    if (text[star] != '*') break;
    const std::size_t factor_at = skip(text, star + 1, kSpace);
    end = skip(text, factor_at, kNumberCharacters);
    const std::optional<std::int64_t> factor = integer_in(text, factor_at, end);
    if (!factor || __builtin_mul_overflow(*product, *factor, &*product)) break;
    overwrite(text, at, end, std::to_string(*product));
  }
  return std::max(end, at + 1);
}

// Calls `step` outside strings; it returns where to go on.
void rewrite(std::string& text, std::size_t (*step)(std::string&, std::size_t)) {
  for (std::size_t at = 0; at < text.size();) {
    at = text[at] == '"' ? end_of_string(text, at) : step(text, at);
  }
}

}  // namespace

std::string to_strict_json(std::string text) {
  rewrite(text, blank_comment);
  rewrite(text, blank_trailing_comma);
  rewrite(text, multiply_out);
  return text;
}

}  // namespace vp_npu

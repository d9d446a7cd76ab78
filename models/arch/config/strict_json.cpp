#include "models/arch/config/strict_json.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace vp_npu {
namespace {

// As web pages and East Asian keyboards leave them: no-break, ideographic, and two of no width.
constexpr std::array<std::string_view, 4> kOddSpaces{"\xC2\xA0", "\xE3\x80\x80", "\xE2\x80\x8B",
                                                     "\xEF\xBB\xBF"};

bool is_blank(char byte) {
  return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r';
}

bool is_numeral(char byte) {
  return (byte >= '0' && byte <= '9') || byte == '-' || byte == '+' || byte == '.' || byte == 'e' ||
         byte == 'E';
}

// Positions past the end are the text's size, where a std::string reads as '\0'.
template <bool (*is_skipped)(char)>
std::size_t skip(const std::string& text, std::size_t at) {
  while (is_skipped(text[at])) ++at;
  return at;
}

std::size_t end_of_string(const std::string& text, std::size_t quote) {
  std::size_t at = quote + 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text.size());
}

// A character's further bytes become CR, for which `line_and_column` counts no column.
std::size_t blank(std::string& text, std::size_t at, std::size_t end) {
  for (; at < end; ++at) {
    if (text[at] != '\n') text[at] = (text[at] & 0xC0) == 0x80 ? '\r' : ' ';
  }
  return end;
}

std::size_t blank_comment(std::string& text, std::size_t at) {
  if (text[at] == '#' || (text[at] == '/' && text[at + 1] == '/'))
    return blank(text, at, std::min(text.find('\n', at), text.size()));
  if (text[at] == '/' && text[at + 1] == '*') {
    const std::size_t close = text.find("*/", at + 2);
    return close == std::string::npos ? text.size() : blank(text, at, close + 2);
  }
  if ((text[at] & 0x80) == 0) return skip<is_blank>(text, at + 1);
  for (const std::string_view space : kOddSpaces) {
    if (text.compare(at, space.size(), space) == 0) return blank(text, at, at + space.size());
  }
  return text.size();  // the parser stops here
}

// Only a comma that follows a value is trailing: "[,]" stays an error.
std::size_t blank_trailing_comma(std::string& text, std::size_t at) {
  const std::size_t next = skip<is_blank>(text, at + 1);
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
  std::size_t end = skip<is_numeral>(text, at);
  std::size_t star = skip<is_blank>(text, end);
  if (text[star] != '*') return star;
  std::optional<std::int64_t> product = integer_in(text, at, end);
  for (; product && text[star] == '*'; star = skip<is_blank>(text, end)) {
    const std::size_t factor_at = skip<is_blank>(text, star + 1);
    end = skip<is_numeral>(text, factor_at);
    const std::optional<std::int64_t> factor = integer_in(text, factor_at, end);
    if (!factor || __builtin_mul_overflow(*product, *factor, &*product)) product.reset();
  }
  if (!product) return text.size();  // the parser stops at the first star

  // A product has no more digits than its factors together, which leaves room for their line ends.
  std::string digits = std::to_string(*product);
  digits.append(std::count(&text[at], &text[end], '\n'), '\n').resize(end - at, ' ');
  text.replace(at, digits.size(), digits);
  return end;
}

std::size_t rewrite_value(std::string& text, std::size_t at) {
  return is_numeral(text[at]) ? multiply_out(text, at) : blank_trailing_comma(text, at);
}

// Calls `step` outside strings; it returns where to go on.
template <std::size_t (*step)(std::string&, std::size_t)>
void rewrite(std::string& text) {
  for (std::size_t at = 0; at < text.size();) {
    at = text[at] == '"' ? end_of_string(text, at) : step(text, at);
  }
}

}  // namespace

std::string to_strict_json(std::string text) {
  rewrite<blank_comment>(text);
  rewrite<rewrite_value>(text);
  return text;
}

}  // namespace vp_npu

#include "platform/runtime/tokenizer/unicode.hpp"

#include <algorithm>
#include <array>
#include <utf8proc.h>
#include <vector>

namespace vp_npu::tokenizing {
namespace {

using Codes = std::vector<utf8proc_int32_t>;

bool is_continuation(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0) == 0x80;
}

std::size_t size_from_lead(unsigned char lead) {
  return lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
}

bool is_space(std::string_view character) {
  const char32_t code = code_point(character);
  const utf8proc_category_t category = utf8proc_category(code);
  return (code >= '\t' && code <= '\r') || code == 0x85 ||
         (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP);
}

int combining_class(utf8proc_int32_t code) {
  return utf8proc_get_property(code)->combining_class;
}

Codes decompose(std::string_view text, bool compatibility) {
  const auto options =
      static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | (compatibility ? UTF8PROC_COMPAT : 0));
  Codes codes;
  std::array<utf8proc_int32_t, 32> parts{};  // Unicode's longest decomposition has 18
  while (!text.empty()) {
    const std::string_view character = first_character(text);
    const auto count = utf8proc_decompose_char(code_point(character), parts.data(), parts.size(),
                                               options, nullptr);
    codes.insert(codes.end(), parts.begin(), parts.begin() + count);
    text.remove_prefix(character.size());
  }
  return codes;
}

// utf8proc's own ordering is quadratic in the length of a run of marks.
void order_marks(Codes& codes) {
  const auto is_base = [](auto code) { return combining_class(code) == 0; };
  for (auto at = codes.begin(); at != codes.end();) {
    const auto marks = std::find_if_not(at, codes.end(), is_base);
    at = std::find_if(marks, codes.end(), is_base);
    std::stable_sort(marks, at,
                     [](auto a, auto b) { return combining_class(a) < combining_class(b); });
  }
}

}  // namespace

ScannedCharacter scan_character(std::string_view bytes) {
  using State = ScannedCharacter::State;
  const auto lead = static_cast<unsigned char>(bytes[0]);
  if (lead >= 0x80 && (lead < 0xC2 || lead > 0xF4)) return {State::kInvalid, 1};
  // The second byte rules out overlong forms, surrogates and what lies past U+10FFFF.
  const int lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  const int highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  const std::size_t size = size_from_lead(lead);
  for (std::size_t at = 1; at < size; ++at) {
    if (at == bytes.size()) return {State::kUnfinished, at};
    const auto byte = static_cast<unsigned char>(bytes[at]);
    const bool fits = at == 1 ? byte >= lowest && byte <= highest : is_continuation(bytes[at]);
    if (!fits) return {State::kInvalid, at};
  }
  return {State::kValid, size};
}

std::size_t valid_length(std::string_view bytes) {
  std::size_t at = 0;
  while (at < bytes.size()) {
    const ScannedCharacter next = scan_character(bytes.substr(at));
    if (next.state != ScannedCharacter::State::kValid) break;
    at += next.size_bytes;
  }
  return at;
}

std::string_view first_character(std::string_view text) {
  return text.empty() ? text : text.substr(0, size_from_lead(text[0]));
}

std::string_view last_character(std::string_view text) {
  std::size_t at = text.size();
  while (at > 0 && is_continuation(text[at - 1])) --at;
  return text.substr(at > 0 ? at - 1 : 0);
}

char32_t code_point(std::string_view character) {
  utf8proc_int32_t code = 0;
  utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(character.data()), character.size(),
                   &code);
  return code;
}

void append_character(std::string& text, char32_t code) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto size = utf8proc_encode_char(code, bytes.data());
  text.append(reinterpret_cast<const char*>(bytes.data()), size);
}

std::string_view without_leading_space(std::string_view text) {
  while (!text.empty() && is_space(first_character(text))) {
    text.remove_prefix(first_character(text).size());
  }
  return text;
}

std::string_view without_trailing_space(std::string_view text) {
  while (!text.empty() && is_space(last_character(text))) {
    text.remove_suffix(last_character(text).size());
  }
  return text;
}

bool is_word_character(std::string_view character) {
  if (character.empty()) return false;
  const char32_t code = code_point(character);
  const utf8proc_category_t category = utf8proc_category(code);
  const bool joiner = code == 0x200C || code == 0x200D;
  // The range holds letters, marks, decimal digits and letter numbers.
  return (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NL) ||
         category == UTF8PROC_CATEGORY_PC || joiner;
}

std::string normal_form(std::string_view text, bool compatibility, bool compose) {
  Codes codes = decompose(text, compatibility);
  order_marks(codes);
  std::string result;
  // U+11A7 composes with nothing, but utf8proc drops it after an open Hangul syllable.
  for (auto begin = codes.begin(); begin != codes.end();) {
    const auto end = std::find(begin + 1, codes.end(), 0x11A7);
    const auto options = static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_STABLE);
    const auto count =
        compose ? utf8proc_normalize_utf32(&*begin, end - begin, options) : end - begin;
    std::for_each(begin, begin + count, [&](auto code) { append_character(result, code); });
    begin = end;
  }
  return result;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

}  // namespace vp_npu::tokenizing

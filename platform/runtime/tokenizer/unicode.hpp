// UTF-8 text. Only `scan_character` and `valid_length` accept text that may be invalid.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace vp_npu::tokenizing {

struct TextSpan {
  std::size_t begin = 0;
  std::size_t end = 0;
};

inline std::string_view part_of(std::string_view text, TextSpan span) {
  return text.substr(span.begin, span.end - span.begin);
}

struct ScannedCharacter {
  enum class State { kValid, kUnfinished, kInvalid };
  State state;
  std::size_t size_bytes;  // of the character, or of as much as could have begun one
};

ScannedCharacter scan_character(std::string_view bytes);
// The length of the longest prefix that is UTF-8.
std::size_t valid_length(std::string_view bytes);

std::string_view first_character(std::string_view text);
std::string_view last_character(std::string_view text);
char32_t code_point(std::string_view character);
void append_character(std::string& text, char32_t code);

std::string_view without_leading_space(std::string_view text);
std::string_view without_trailing_space(std::string_view text);
// False for an empty `character`.
bool is_word_character(std::string_view character);

// NFD or NFKD; with `compose`, NFC or NFKC.
std::string normal_form(std::string_view text, bool compatibility, bool compose);

// `from` is not empty.
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

}  // namespace vp_npu::tokenizing

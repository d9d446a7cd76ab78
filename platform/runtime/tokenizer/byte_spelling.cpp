#include "platform/runtime/tokenizer/byte_spelling.hpp"

#include <array>
#include <charconv>

#include "platform/runtime/tokenizer/unicode.hpp"

namespace vp_npu::tokenizing {
namespace {

struct Alphabet {
  std::array<char32_t, 256> code_of_byte{};
  std::array<int, 512> byte_of_code{};  // -1 for none
};

// Visible Latin-1 characters stand for themselves; the other bytes count up from U+0100.
constexpr Alphabet make_alphabet() {
  Alphabet alphabet;
  for (int& byte : alphabet.byte_of_code) byte = -1;
  char32_t spare = 0x100;
  for (int byte = 0; byte < 256; ++byte) {
    const bool visible = (byte > 0x20 && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
    alphabet.code_of_byte[byte] = visible ? byte : spare++;
    alphabet.byte_of_code[alphabet.code_of_byte[byte]] = byte;
  }
  return alphabet;
}

constexpr Alphabet kAlphabet = make_alphabet();

}  // namespace

std::string to_byte_level(std::string_view bytes) {
  std::string spelling;
  for (const unsigned char byte : bytes) append_character(spelling, kAlphabet.code_of_byte[byte]);
  return spelling;
}

std::optional<std::string> from_byte_level(std::string_view spelling) {
  std::string bytes;
  while (!spelling.empty()) {
    const std::string_view character = first_character(spelling);
    const char32_t code = code_point(character);
    if (code >= kAlphabet.byte_of_code.size() || kAlphabet.byte_of_code[code] < 0) {
      return std::nullopt;
    }
    bytes += static_cast<char>(kAlphabet.byte_of_code[code]);
    spelling.remove_prefix(character.size());
  }
  return bytes;
}

std::string to_byte_token(unsigned char byte) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  return {'<', '0', 'x', kDigits[byte >> 4], kDigits[byte & 15], '>'};
}

std::optional<char> from_byte_token(std::string_view spelling) {
  if (spelling.size() != 6 || spelling.substr(0, 3) != "<0x" || spelling[5] != '>') {
    return std::nullopt;
  }
  unsigned char byte = 0;
  if (std::from_chars(&spelling[3], &spelling[5], byte, 16).ptr != &spelling[5]) {
    return std::nullopt;
  }
  return static_cast<char>(byte);
}

}  // namespace vp_npu::tokenizing

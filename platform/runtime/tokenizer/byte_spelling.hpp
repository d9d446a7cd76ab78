// The two ways in which vocabularies spell raw bytes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace vp_npu::tokenizing {

// Byte-level BPE gives each byte a visible character: a space is U+0120.
std::string to_byte_level(std::string_view bytes);
// Nothing if `spelling` has a character that stands for no byte.
std::optional<std::string> from_byte_level(std::string_view spelling);

// SentencePiece has a token for each byte: a line feed is "<0x0A>".
std::string to_byte_token(unsigned char byte);
std::optional<char> from_byte_token(std::string_view spelling);

}  // namespace vp_npu::tokenizing

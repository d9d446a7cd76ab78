// The words of assembly. The parsers throw DeviceFault, to which the assembler adds the line.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "models/arch/isa/instruction.hpp"

namespace vp_npu {

using Words = std::vector<std::string_view>;

// As a JSON string, so that any name stays one harmless word.
std::string quoted_word(std::string_view text);
std::string parse_name(std::string_view word);

// Splits at white space outside double quotes, and drops a comment.
Words split_words(std::string_view line);

// Decimal or 0x hexadecimal, with an optional minus sign.
std::int64_t parse_integer(std::string_view text, std::int64_t lowest, std::int64_t highest);

// A mnemonic and its KEY=VALUE words.
Instruction parse_instruction(const Words& words);

}  // namespace vp_npu

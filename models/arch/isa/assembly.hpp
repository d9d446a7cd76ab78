// Streams as text. Assembling a disassembly gives the same bytes back.
#pragma once

#include <string>

#include "models/arch/isa/stream.hpp"

namespace vp_npu {

std::string disassemble(const Stream& stream);

// One field of an instruction, such as "0x100+r3*4096".
std::string disassemble_field(const Instruction& instruction, std::size_t field);

// Throws InputError, naming `file` and the line.
Stream assemble(const std::string& text, const std::string& file);

}  // namespace vp_npu

// One instruction as bytes:
//   opcode (1), queue (1), length (2), operator id (2), number of waits (1), number of signals (1),
//   each wait, then each signal: semaphore (2), count (2),
//   terms up to the length: field (6 bits) and log2 of the factor's size (2 bits), register (1),
//   signed factor (1, 2, 4 or 8).
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "models/arch/isa/instruction.hpp"

namespace vp_npu {

using Bytes = std::vector<std::uint8_t>;

constexpr std::size_t kInstructionHeaderBytes = 8;

void encode(const Instruction& instruction, Bytes& out);

// The length that the header at `bytes` declares.
std::size_t encoded_length(const std::uint8_t* bytes);

// Reads at most `available` bytes. Throws DeviceFault if they are no instruction.
Instruction decode_instruction(const std::uint8_t* bytes, std::size_t available);

}  // namespace vp_npu

// A command stream file: its tables and its code. firmware/stream_format.h gives the layout.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/arch/isa/encoding.hpp"

namespace vp_npu {

// One core's code.
struct Section {
  std::vector<Instruction> instructions;

  // Found by decoding; the encoder ignores them.
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::vector<std::uint32_t> offsets;  // by instruction
};

struct EntryPoint {
  std::string name;
  std::vector<Section> sections;  // by core
};

struct Stream {
  std::uint32_t cores = 1;
  std::uint32_t sram_bytes = 0;
  std::uint32_t dma_engines = 0;
  std::vector<std::string> operators;  // by operator id
  std::vector<EntryPoint> entries;
  std::uint32_t weight_cache_bytes = 0;
};

// Sets each loop's `body_bytes`. Throws DeviceFault if loops are not nested properly, or if the
// file format cannot hold the stream.
Bytes encode(const Stream& stream);

// Everything but the instructions, from bytes that vp_npu_check_tables accepted.
Stream decode_tables(const std::uint8_t* bytes);

// Throws InputError, naming `file`, if the bytes are not a whole and sound stream.
Stream decode_stream(const Bytes& bytes, const std::string& file);

// Throws DeviceFault unless the instruction's operator is 0 or one of `operators` named ones.
void check_operator(const Instruction& instruction, std::size_t operators);

// Whether the term is one that `encode` works out by itself.
bool is_derived(const Instruction& instruction, const Term& term);

}  // namespace vp_npu

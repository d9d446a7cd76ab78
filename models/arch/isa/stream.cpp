#include "models/arch/isa/stream.hpp"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <fmt/core.h>

#include "firmware/stream_format.h"
#include "models/arch/config/input_error.hpp"
#include "models/arch/isa/bad_command.hpp"

namespace vp_npu {
namespace {

constexpr std::uint8_t kBodyBytesField = offsetof(Loop, body_bytes) / sizeof(std::int64_t);
constexpr const char* kRemedy = "write it again with `vp_npu compile`";

Bytes encode_section(const std::vector<Instruction>& instructions) {
  // A LOOP_BEGIN is encoded after its body, whose size it holds.
  std::vector<Bytes> bodies(1);
  std::vector<Instruction> open_loops;
  for (const Instruction& instruction : instructions) {
    if (instruction.opcode == Opcode::kLoopBegin) {
      if (open_loops.size() == kMaxLoopDepth) {
        refuse_command(fmt::format("loops are nested more than {} deep", kMaxLoopDepth));
      }
      open_loops.push_back(instruction);
      bodies.emplace_back();
      continue;
    }
    encode(instruction, bodies.back());
    if (instruction.opcode != Opcode::kLoopEnd) continue;
    if (open_loops.empty()) refuse_command("LOOP_END outside a loop");
    const Bytes body = std::move(bodies.back());
    Instruction begin = std::move(open_loops.back());
    bodies.pop_back();
    open_loops.pop_back();
    const auto derived = [&](const Term& term) { return is_derived(begin, term); };
    begin.terms.erase(std::remove_if(begin.terms.begin(), begin.terms.end(), derived),
                      begin.terms.end());
    begin.terms.push_back({kBodyBytesField, kOneRegister, static_cast<std::int64_t>(body.size())});
    encode(begin, bodies.back());
    bodies.back().insert(bodies.back().end(), body.begin(), body.end());
  }
  if (!open_loops.empty()) refuse_command("a loop has no LOOP_END");
  return bodies.front();
}

void decode_section(const Bytes& bytes, const std::string& file, std::size_t operators,
                    Section& section) {
  for (std::uint32_t offset = section.begin; offset < section.end;) {
    try {
      section.instructions.push_back(decode_instruction(&bytes[offset], section.end - offset));
      check_operator(section.instructions.back(), operators);
    } catch (const DeviceFault& fault) {
      throw InputError({file}, fmt::format("at offset {:#x}, {}", offset, fault.what()), kRemedy);
    }
    section.offsets.push_back(offset);
    offset += encoded_length(&bytes[offset]);
  }
}

}  // namespace

void check_operator(const Instruction& instruction, std::size_t operators) {
  if (instruction.operator_id != 0 && instruction.operator_id >= operators) {
    refuse_command(fmt::format("there is no operator {}", instruction.operator_id));
  }
}

bool is_derived(const Instruction& instruction, const Term& term) {
  return instruction.opcode == Opcode::kLoopBegin && term.field == kBodyBytesField;
}

Bytes encode(const Stream& stream) {
  Bytes bytes(VP_NPU_HEADER_BYTES);
  const auto set = [&](std::size_t offset, std::size_t value) {
    vp_npu_write32(&bytes[offset], static_cast<std::uint32_t>(value));
  };
  set(VP_NPU_HEADER_MAGIC, VP_NPU_STREAM_MAGIC);
  set(VP_NPU_HEADER_VERSION, VP_NPU_STREAM_VERSION);
  set(VP_NPU_HEADER_CORES, stream.cores);
  set(VP_NPU_HEADER_SRAM_BYTES, stream.sram_bytes);
  set(VP_NPU_HEADER_DMA_ENGINES, stream.dma_engines);
  set(VP_NPU_HEADER_WEIGHT_CACHE_BYTES, stream.weight_cache_bytes);
  set(VP_NPU_HEADER_ENTRIES, stream.entries.size());
  bytes.resize(vp_npu_entry_offset(bytes.data(), stream.entries.size()));

  set(VP_NPU_HEADER_NAMES_OFFSET, bytes.size());
  for (const std::string& name : stream.operators) {
    bytes.insert(bytes.end(), name.c_str(), name.c_str() + std::strlen(name.c_str()) + 1);
  }
  set(VP_NPU_HEADER_CODE_OFFSET, bytes.size());

  for (std::uint32_t index = 0; index < stream.entries.size(); ++index) {
    const EntryPoint& entry = stream.entries[index];
    std::size_t place = vp_npu_entry_offset(bytes.data(), index);
    if (entry.name.size() >= VP_NPU_ENTRY_NAME_BYTES) {
      refuse_command(
          fmt::format("an entry's name has at most {} bytes", VP_NPU_ENTRY_NAME_BYTES - 1));
    }
    std::copy(entry.name.begin(), entry.name.end(), &bytes[place]);
    place += VP_NPU_ENTRY_NAME_BYTES;
    for (std::uint32_t core = 0; core < stream.cores; ++core, place += VP_NPU_SECTION_BYTES) {
      const Bytes code = encode_section(entry.sections.at(core).instructions);
      set(place, bytes.size());
      set(place + 4, code.size());
      bytes.insert(bytes.end(), code.begin(), code.end());
    }
  }
  if (bytes.size() > VP_NPU_STREAM_MAX_BYTES) {
    refuse_command(fmt::format("a stream has at most {} bytes, and this one needs {}",
                               VP_NPU_STREAM_MAX_BYTES, bytes.size()));
  }
  set(VP_NPU_HEADER_LENGTH, bytes.size());
  set(VP_NPU_HEADER_CHECKSUM, vp_npu_stream_checksum(bytes.data(), bytes.size()));
  return bytes;
}

Stream decode_tables(const std::uint8_t* bytes) {
  const auto word = [&](std::size_t offset) { return vp_npu_read32(bytes + offset); };
  const auto text = [&](std::size_t offset) {
    return reinterpret_cast<const char*>(bytes + offset);
  };
  Stream stream{word(VP_NPU_HEADER_CORES), word(VP_NPU_HEADER_SRAM_BYTES),
                word(VP_NPU_HEADER_DMA_ENGINES)};
  stream.weight_cache_bytes = word(VP_NPU_HEADER_WEIGHT_CACHE_BYTES);
  for (std::size_t name = word(VP_NPU_HEADER_NAMES_OFFSET);
       name < word(VP_NPU_HEADER_CODE_OFFSET);) {
    name += stream.operators.emplace_back(text(name)).size() + 1;
  }
  for (std::uint32_t index = 0; index < word(VP_NPU_HEADER_ENTRIES); ++index) {
    std::size_t place = vp_npu_entry_offset(bytes, index);
    EntryPoint& entry = stream.entries.emplace_back(EntryPoint{text(place)});
    place += VP_NPU_ENTRY_NAME_BYTES;
    for (std::uint32_t core = 0; core < stream.cores; ++core, place += VP_NPU_SECTION_BYTES) {
      entry.sections.push_back({{}, word(place), word(place) + word(place + 4)});
    }
  }
  return stream;
}

Stream decode_stream(const Bytes& bytes, const std::string& file) {
  const vp_npu_stream_problem problem = vp_npu_check_stream(bytes.data(), bytes.size());
  if (problem == VP_NPU_STREAM_OTHER_VERSION) {
    throw InputError(
        {file},
        fmt::format("the stream has format version {}, and this vp_npu reads {}",
                    vp_npu_read32(&bytes[VP_NPU_HEADER_VERSION]), VP_NPU_STREAM_VERSION),
        "update vp_npu, or compile it again with this one");
  }
  if (problem != VP_NPU_STREAM_OK)
    throw InputError({file}, vp_npu_stream_problem_text(problem), kRemedy);
  Stream stream = decode_tables(bytes.data());
  for (EntryPoint& entry : stream.entries) {
    for (Section& section : entry.sections) {
      decode_section(bytes, file, stream.operators.size(), section);
    }
  }
  return stream;
}

}  // namespace vp_npu

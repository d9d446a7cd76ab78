#include "models/command_processor/instruction_buffer.hpp"

#include <algorithm>

#include "models/arch/fault.hpp"
#include "models/arch/units.hpp"

namespace vp_npu {

InstructionBuffer::InstructionBuffer(std::int64_t capacity_bytes, const Section& section,
                                     Fetch fetch)
    : capacity_lines_(capacity_bytes / kLineBytes),
      base_(section.begin / kLineBytes * kLineBytes),
      end_(section.end),
      fetch_(std::move(fetch)),
      code_(end_ - base_),
      resident_(ceil_div(end_, kLineBytes)),
      decoded_index_(end_ - base_) {}

void InstructionBuffer::fetch_line(std::size_t line) {
  for (std::size_t rival = line % capacity_lines_; rival < resident_.size();
       rival += capacity_lines_) {
    resident_[rival] = rival == line ? 1 : 0;
  }
  const auto offset = static_cast<std::uint32_t>(line * kLineBytes);
  fetch_(offset, &code_[offset - base_], std::min(kLineBytes, end_ - offset));
}

void InstructionBuffer::decode(std::int64_t offset) {
  if (offset + kInstructionHeaderBytes > end_) {
    throw DeviceFault(VP_NPU_FAULT_BAD_COMMAND, "the section ends without END");
  }
  const std::size_t available = end_ - offset;
  bring_in(offset, kInstructionHeaderBytes);
  const std::size_t length = encoded_length(&code_[offset - base_]);
  bring_in(offset, std::min(length, available));

  Instruction instruction = decode_instruction(&code_[offset - base_], available);
  const OpcodeInfo& info = info_of(instruction.opcode);
  decoded_.push_back({std::move(instruction), static_cast<std::uint32_t>(length),
                      static_cast<std::uint32_t>(fields_of(info.format).size()),
                      info.unit != Unit::kSequencer});
  decoded_index_[offset - base_] = static_cast<std::uint32_t>(decoded_.size());
}

}  // namespace vp_npu

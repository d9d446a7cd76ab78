#include "models/command_processor/instruction_buffer.hpp"

#include <algorithm>

#include "models/arch/fault.hpp"
#include "models/arch/units.hpp"

namespace vp_npu {

InstructionBuffer::Decoded::Decoded(std::int64_t its_offset, std::uint32_t its_length,
                                    Instruction instruction, std::uint64_t serial)
    : offset(its_offset),
      length(its_length),
      for_engine(info_of(instruction.opcode).unit != Unit::kSequencer),
      prepared(std::move(instruction), serial) {}

InstructionBuffer::InstructionBuffer(std::int64_t capacity_bytes, const Section& section,
                                     std::uint64_t launch, Fetch fetch)
    : capacity_lines_(capacity_bytes / kLineBytes),
      base_(section.begin / kLineBytes * kLineBytes),
      end_(section.end),
      first_serial_(launch << 32),
      fetch_(std::move(fetch)),
      code_(end_ - base_),
      resident_(ceil_div(end_, kLineBytes)),
      by_offset_(end_ - base_),
      last_(&decoded_.emplace_back(-1, 0, Instruction{}, Kinship::kUnknown)) {}

void InstructionBuffer::fetch(std::int64_t offset) {
  if (offset >= end_ || by_offset_[offset - base_] == nullptr) decode(offset);
  Decoded& decoded = *by_offset_[offset - base_];
  bring_in(offset, decoded.length);
  decoded.resident_at = fetches_;  // even if it is longer than the buffer
}

bool InstructionBuffer::find_successor(std::int64_t offset) {
  Decoded* found = offset < end_ ? by_offset_[offset - base_] : nullptr;
  if (found != nullptr) last_->successor = found;
  return found != nullptr;
}

bool InstructionBuffer::confirm_resident(Decoded& decoded) const {
  const std::int64_t end = decoded.offset + decoded.length;
  for (std::int64_t line = decoded.offset / kLineBytes; line * kLineBytes < end; ++line) {
    if (resident_[line] == 0) return false;
  }
  decoded.resident_at = fetches_;
  return true;
}

void InstructionBuffer::bring_in(std::size_t offset, std::size_t length) {
  for (std::size_t line = offset / kLineBytes; line * kLineBytes < offset + length; ++line) {
    if (resident_[line] == 0) fetch_line(line);
  }
}

void InstructionBuffer::fetch_line(std::size_t line) {
  ++fetches_;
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

  by_offset_[offset - base_] =
      &decoded_.emplace_back(offset, length, decode_instruction(&code_[offset - base_], available),
                             first_serial_ + offset);
}

}  // namespace vp_npu

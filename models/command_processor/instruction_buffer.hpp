// A direct-mapped buffer of one section's code. A miss costs a fetch from system memory; decoding
// costs nothing, and the host does it once for each instruction.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <vector>

#include "models/arch/isa/stream.hpp"

namespace vp_npu {

class InstructionBuffer {
 public:
  static constexpr std::uint32_t kLineBytes = 512;

  struct Decoded {
    Instruction instruction;
    std::uint32_t length;
    std::uint32_t field_count;
    bool for_engine;
  };

  // Reads bytes of the stream, by offset.
  using Fetch =
      std::function<void(std::uint32_t offset, std::uint8_t* bytes, std::uint32_t length)>;

  InstructionBuffer(std::int64_t capacity_bytes, const Section& section, Fetch fetch);

  // The reference lives as long as the buffer. Throws DeviceFault.
  const Decoded& at(std::int64_t offset) {
    if (offset >= end_ || decoded_index_[offset - base_] == 0) decode(offset);
    const Decoded& decoded = decoded_[decoded_index_[offset - base_] - 1];
    bring_in(offset, decoded.length);
    return decoded;
  }

  // Likewise, but null if that would take a fetch or a decoding.
  const Decoded* at_hand(std::int64_t offset) const {
    if (offset >= end_ || decoded_index_[offset - base_] == 0) return nullptr;
    const Decoded& decoded = decoded_[decoded_index_[offset - base_] - 1];
    for (std::int64_t line = offset / kLineBytes; line * kLineBytes < offset + decoded.length;
         ++line) {
      if (resident_[line] == 0) return nullptr;
    }
    return &decoded;
  }

 private:
  void decode(std::int64_t offset);
  void fetch_line(std::size_t line);
  void bring_in(std::size_t offset, std::size_t length) {
    for (std::size_t line = offset / kLineBytes; line * kLineBytes < offset + length; ++line) {
      if (resident_[line] == 0) fetch_line(line);
    }
  }

  std::size_t capacity_lines_;
  std::uint32_t base_;  // the offset of the section's first line
  std::uint32_t end_;
  Fetch fetch_;
  Bytes code_;                                // from `base_`, as far as fetched
  std::vector<std::uint8_t> resident_;        // by line
  std::vector<std::uint32_t> decoded_index_;  // like `code_`; counts from 1
  std::deque<Decoded> decoded_;
};

}  // namespace vp_npu

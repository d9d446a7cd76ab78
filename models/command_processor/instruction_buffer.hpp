// A direct-mapped buffer of one section's code. A miss costs a fetch from system memory; decoding
// costs nothing, and the host does it once for each instruction.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <vector>

#include "models/arch/isa/prepared_instruction.hpp"
#include "models/arch/isa/stream.hpp"

namespace vp_npu {

class InstructionBuffer {
 public:
  static constexpr std::uint32_t kLineBytes = 512;

  struct Decoded {
    Decoded(std::int64_t its_offset, std::uint32_t its_length, Instruction instruction,
            std::uint64_t serial);

    std::int64_t offset;
    std::uint32_t length;
    bool for_engine;
    std::uint64_t resident_at = 0;  // the count of fetches at which its lines were last found
    Decoded* successor = this;      // the one that last ran after it
    PreparedInstruction prepared;
  };

  // Reads bytes of the stream, by offset.
  using Fetch =
      std::function<void(std::uint32_t offset, std::uint8_t* bytes, std::uint32_t length)>;

  // `launch` counts from 1.
  InstructionBuffer(std::int64_t capacity_bytes, const Section& section, std::uint64_t launch,
                    Fetch fetch);

  // Puts the instruction at hand. Throws DeviceFault.
  void fetch(std::int64_t offset);

  // Null if it needs `fetch`. It lives as long as the buffer.
  const Decoded* at_hand(std::int64_t offset) {
    if (last_->offset != offset) {
      if (last_->successor->offset != offset && !find_successor(offset)) return nullptr;
      last_ = last_->successor;
    }
    return last_->resident_at == fetches_ || confirm_resident(*last_) ? last_ : nullptr;
  }

 private:
  void decode(std::int64_t offset);
  bool find_successor(std::int64_t offset);
  bool confirm_resident(Decoded& decoded) const;
  void bring_in(std::size_t offset, std::size_t length);
  void fetch_line(std::size_t line);

  std::size_t capacity_lines_;
  std::uint32_t base_;  // the offset of the section's first line
  std::uint32_t end_;
  std::uint64_t first_serial_;
  Fetch fetch_;
  Bytes code_;                          // from `base_`, as far as fetched
  std::vector<std::uint8_t> resident_;  // by line
  std::uint64_t fetches_ = 0;
  std::vector<Decoded*> by_offset_;  // like `code_`
  std::deque<Decoded> decoded_;
  Decoded* last_;  // that was asked for; at first one that is nowhere
};

}  // namespace vp_npu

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
    std::uint32_t length;
    bool for_engine;
    std::uint64_t resident_at;  // the count of fetches at which its lines were last found
    PreparedInstruction prepared;
  };

  // Reads bytes of the stream, by offset.
  using Fetch =
      std::function<void(std::uint32_t offset, std::uint8_t* bytes, std::uint32_t length)>;

  InstructionBuffer(std::int64_t capacity_bytes, const Section& section, Fetch fetch);

  // Puts the instruction at hand. Throws DeviceFault.
  void fetch(std::int64_t offset);

  // Null if it needs `fetch`. It lives as long as the buffer.
  const Decoded* at_hand(std::int64_t offset) {
    Decoded* decoded = offset < end_ ? by_offset_[offset - base_] : nullptr;
    if (decoded == nullptr || decoded->resident_at == fetches_) return decoded;
    if (!is_resident(offset, decoded->length)) return nullptr;
    decoded->resident_at = fetches_;
    return decoded;
  }

 private:
  void decode(std::int64_t offset);
  bool is_resident(std::size_t offset, std::size_t length) const;
  void bring_in(std::size_t offset, std::size_t length);
  void fetch_line(std::size_t line);

  std::size_t capacity_lines_;
  std::uint32_t base_;  // the offset of the section's first line
  std::uint32_t end_;
  Fetch fetch_;
  Bytes code_;                          // from `base_`, as far as fetched
  std::vector<std::uint8_t> resident_;  // by line
  std::uint64_t fetches_ = 0;
  std::vector<Decoded*> by_offset_;  // like `code_`
  std::deque<Decoded> decoded_;
};

}  // namespace vp_npu

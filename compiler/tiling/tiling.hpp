// How one operator is cut into tiles, and the SRAM that they need.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "compiler/weights/matrix_layout.hpp"

namespace vp_npu {

// Weights, keys and values all pass through one ring of this many slots, which outlives operators.
// So the next operator's first tile loads while this one still computes.
constexpr std::int64_t kStreamSlots = 2;

// A projection's loop order, by what stays in SRAM over its whole depth.
enum class Reuse : std::uint8_t { kNone, kInput, kWeights };

enum class BufferUse : std::uint8_t {
  kInput,
  kSecondInput,
  kThirdInput,
  kOutput,
  kScores,
  kState,
  kScales,
  kTokenIds
};

constexpr std::array<std::string_view, 8> kBufferNames{
    "input", "second_input", "third_input", "output", "scores", "state", "scales", "token_ids"};

struct Buffer {
  std::int64_t rows = 0;
  std::int64_t pitch = 0;
  std::int64_t slots = 1;
  std::int64_t offset = 0;  // set by the SRAM plan

  std::int64_t slot_bytes() const { return round_up(rows * pitch, kAlignment); }
  std::int64_t bytes() const { return slots * slot_bytes(); }
};

struct Tiling {
  std::int64_t rows = 1;   // tokens
  std::int64_t cols = 1;   // output channels, units of a row, or cached positions
  std::int64_t depth = 1;  // panels of weights, or query heads
  std::int64_t slots = 1;  // output tiles in flight
  Reuse reuse = Reuse::kNone;
  std::int64_t stream_bytes = 0;  // the least size of a stream slot
  std::array<Buffer, kBufferNames.size()> buffers{};

  Buffer& operator[](BufferUse use) { return buffers[static_cast<std::size_t>(use)]; }
  const Buffer& operator[](BufferUse use) const { return buffers[static_cast<std::size_t>(use)]; }

  std::int64_t scratch_bytes() const {
    std::int64_t sum = 0;
    for (const Buffer& buffer : buffers) sum += buffer.bytes();
    return sum;
  }
};

}  // namespace vp_npu

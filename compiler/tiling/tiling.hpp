// How one operator is cut into tiles, and the SRAM that they need.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "compiler/weights/matrix_layout.hpp"

namespace vp_npu {

// Weights, keys and values all pass through one ring of this many slots, which outlives operators.
// If all give its slots one size, the next operator's first tile loads while this one computes.
constexpr std::int64_t kStreamSlots = 2;

enum class BufferUse : std::uint8_t {
  kInput,
  kSecondInput,
  kThirdInput,
  kSums,
  kOutput,
  kScores,
  kState,
  kScales,
  kTokenIds,
  kFirstStep  // the operand of a segment's first step; those of the others follow
};

constexpr std::array<std::string_view, static_cast<std::size_t>(BufferUse::kFirstStep) + kMostSteps>
    kBufferNames{"input",  "second_input", "third_input", "sums",  "output", "scores", "state",
                 "scales", "token_ids",    "step0",       "step1", "step2",  "step3",  "step4"};

inline BufferUse step_buffer(std::size_t step) {
  return static_cast<BufferUse>(static_cast<std::size_t>(BufferUse::kFirstStep) + step);
}

struct Buffer {
  std::int64_t rows = 0;
  std::int64_t pitch = 0;
  std::int64_t slots = 1;
  std::int64_t offset = 0;  // set by the SRAM plan

  std::int64_t slot_bytes() const { return round_up(rows * pitch, kAlignment); }
  std::int64_t bytes() const { return slots * slot_bytes(); }
};

struct Tiling {
  std::int64_t rows = 1;   // tokens, on one core
  std::int64_t cols = 1;   // output channels, units of a row, or cached positions
  std::int64_t depth = 1;  // panels of weights, or query heads
  std::int64_t slots = 1;  // output tiles in flight
  std::int64_t token_ways = 1;
  std::int64_t stream_bytes = 0;  // the least size of a stream slot

  // A projection:
  std::int64_t stream_cols = 1;  // output channels of one tile of weights
  std::int64_t strip_rows = 1;   // of a tile of sums, that go through the steps together
  bool pairs_parts = false;      // a segment's two parts are one tile of weights
  bool keeps_input = false;      // whole rows of it stay in SRAM while all weights pass
  bool normalises = false;       // those rows, in place of the operator before
  bool caches_weights = false;   // it first fills the weight cache with its own

  std::int64_t halves = 1;   // of attention's tokens; 2 take turns on the array and the vector unit
  bool is_absorbed = false;  // a norm that the next operator does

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

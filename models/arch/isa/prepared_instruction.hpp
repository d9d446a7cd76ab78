// An instruction in the form for one who issues it often.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "models/arch/isa/instruction.hpp"

namespace vp_npu {

// The commands of one instruction differ only in the fields that depend on registers.
struct Kinship {
  static constexpr std::uint64_t kUnknown = 0;

  std::uint64_t serial = kUnknown;             // no two instructions of one core ever share it
  std::uint64_t variable_fields = UINT64_MAX;  // a bit for each
};
static_assert(kMaxFields <= 64);

struct PreparedInstruction {
  // A variable term. A field's steps follow each other, and the first starts its sum afresh.
  struct Step {
    std::uint64_t kept;  // a mask for the sum so far
    std::uint64_t constant;
    std::uint64_t factor;
    std::uint8_t reg;
    std::uint8_t field;
  };

  PreparedInstruction(Instruction whole, std::uint64_t serial);

  Kinship kinship;
  std::vector<Step> steps;
  Instruction instruction;
  std::size_t field_count;
  std::array<std::int64_t, kMaxFields> constants{};  // by field
};

}  // namespace vp_npu

// An instruction is what a stream holds; a command is an instruction as issued, its registers read.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <vector>

#include "models/arch/isa/opcodes.hpp"

namespace vp_npu {

constexpr int kRegisters = 64;
constexpr std::uint8_t kOneRegister = 0;        // always reads 1
constexpr std::uint8_t kParameterRegister = 1;  // the parameter block's address at launch
constexpr std::uint8_t kGpuLayersRegister = 2;  // GPU_LAYERS at launch
constexpr int kSemaphores = 4096;
constexpr int kMaxLoopDepth = 16;
constexpr std::size_t kMaxFields = sizeof(Vector) / sizeof(std::int64_t);

// A field is the sum of its terms: factor times register.
struct Term {
  std::uint8_t field;
  std::uint8_t reg;
  std::int64_t factor;
};

struct SemaphoreUse {
  std::uint16_t id;
  std::uint16_t count;
};

struct Instruction {
  Opcode opcode = Opcode::kEnd;
  QueueId queue = 0;  // 0 for the sequencer's own instructions
  std::uint16_t operator_id = 0;
  std::vector<SemaphoreUse> waits;
  std::vector<SemaphoreUse> signals;
  std::vector<Term> terms;
};

// Marked loops tell observers where a command belongs. They change nothing in its execution.
enum class LoopMark : std::uint8_t { kNone, kStep, kLayer };

// The index registers of the enclosing marked loops; -1 outside them.
struct Scope {
  std::int64_t step = -1;  // a decode token, or a chunk of the prompt
  std::int64_t layer = -1;
};

struct Command {
  const Instruction* instruction = nullptr;
  std::uint32_t offset = 0;    // of the instruction in its stream
  std::uint64_t sequence = 0;  // grows with every instruction that the core executes, from 1
  Scope scope;
  std::array<std::int64_t, kMaxFields> fields;

  Opcode opcode() const { return instruction->opcode; }

  // `Fields` must be the opcode's format.
  template <class Fields>
  Fields as() const {
    static_assert(std::is_trivially_copyable_v<Fields> && sizeof(Fields) <= sizeof fields);
    Fields result;
    std::memcpy(static_cast<void*>(&result), fields.data(), sizeof result);
    return result;
  }
};

}  // namespace vp_npu

// A sequencer's registers and loops, without time. The command processor runs streams on it, and
// the compiler unrolls them with it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "models/arch/isa/instruction.hpp"
#include "models/arch/units.hpp"

namespace vp_npu {

class ControlState {
 public:
  explicit ControlState(Address parameter_block);

  // Captures the registers, as issue does. `field_count` is that of the instruction's format.
  void issue(const Instruction& instruction, std::size_t field_count, std::uint32_t offset,
             Command& command) const {
    command.instruction = &instruction;
    command.offset = offset;
    command.scope = scope_;
    std::fill_n(command.fields.begin(), field_count, 0);
    for (const Term& term : instruction.terms) {
      std::int64_t& field = command.fields[term.field];
      field = wrapped(field, term.factor, registers_[term.reg]);
    }
  }

  // Runs a loop or scalar arithmetic command; `next` is the offset after it. Returns where to go
  // on. Throws DeviceFault.
  std::int64_t execute(const Command& command, std::int64_t next);

  void set_register(std::int64_t index, std::int64_t value);
  const Scope& scope() const { return scope_; }

 private:
  struct OpenLoop {
    Loop loop;  // `count` and `first` follow the iterations
    std::int64_t body;
    Scope outside;
  };

  // base + factor * value in two's complement, as the hardware computes it.
  static std::int64_t wrapped(std::int64_t base, std::int64_t factor, std::int64_t value) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(base) +
                                     static_cast<std::uint64_t>(factor) *
                                         static_cast<std::uint64_t>(value));
  }
  static std::int64_t arithmetic(Opcode opcode, std::int64_t a, std::int64_t b);

  std::int64_t begin_loop(const Loop& loop, std::int64_t body);
  OpenLoop& innermost();
  std::int64_t start_iteration(const OpenLoop& open);
  std::int64_t leave_loop();

  std::array<std::int64_t, kRegisters> registers_{};
  std::array<OpenLoop, kMaxLoopDepth> loops_{};
  std::size_t depth_ = 0;
  Scope scope_;
};

}  // namespace vp_npu

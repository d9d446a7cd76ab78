// A sequencer's registers and loops, without time. The command processor runs streams on it, and
// the compiler unrolls them with it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "models/arch/isa/prepared_instruction.hpp"
#include "models/arch/units.hpp"

namespace vp_npu {

class ControlState {
 public:
  explicit ControlState(Address parameter_block);

  // Captures the registers, as issue does. `field_count` is that of the instruction's format.
  void issue(const Instruction& instruction, std::size_t field_count, std::uint32_t offset,
             Command& command) const {
    std::fill_n(command.fields.begin(), field_count, 0);
    locate(instruction, offset, command);
    for (const Term& term : instruction.terms) {
      std::int64_t& field = command.fields[term.field];
      field = wrapped(field, term.factor, registers_[term.reg]);
    }
  }
  // `command` holds the instruction's constant fields already.
  void issue(const PreparedInstruction& prepared, std::uint32_t offset, Command& command) const {
    locate(prepared.instruction, offset, command);
    std::uint64_t sum = 0;
    for (const PreparedInstruction::Step& step : prepared.steps) {
      sum = (sum & step.kept) + step.constant + step.factor * registers_[step.reg];
      command.fields[step.field] = static_cast<std::int64_t>(sum);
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
  [[noreturn]] static void refuse(const char* problem);
  [[noreturn]] static void refuse_register(std::int64_t index);

  void locate(const Instruction& instruction, std::uint32_t offset, Command& command) const {
    command.instruction = &instruction;
    command.offset = offset;
    command.scope = scope_;
  }

  std::int64_t begin_loop(const Loop& loop, std::int64_t body);
  OpenLoop& innermost();
  std::int64_t start_iteration(const OpenLoop& open);
  std::int64_t leave_loop();

  std::array<std::int64_t, kRegisters> registers_{};
  std::array<OpenLoop, kMaxLoopDepth> loops_{};
  std::size_t depth_ = 0;
  Scope scope_;
};

// Inline, as a stream executes more of these instructions than commands.

inline void ControlState::set_register(std::int64_t index, std::int64_t value) {
  if (index <= kOneRegister || index >= kRegisters) refuse_register(index);
  registers_[index] = value;
}

inline std::int64_t ControlState::execute(const Command& command, std::int64_t next) {
  switch (command.opcode()) {
    case Opcode::kLoopBegin:
      return begin_loop(command.as<Loop>(), next);
    case Opcode::kLoopEnd: {
      OpenLoop& open = innermost();
      if (next != open.body + open.loop.body_bytes)
        refuse("LOOP_END is not where its LOOP_BEGIN says");
      open.loop.first = wrapped(open.loop.first, 1, open.loop.step);
      return --open.loop.count > 0 ? start_iteration(open) : leave_loop();
    }
    case Opcode::kBreak:
      return command.as<Scalar>().a != 0 ? leave_loop() : next;
    default: {
      const auto scalar = command.as<Scalar>();
      set_register(scalar.result, arithmetic(command.opcode(), scalar.a, scalar.b));
      return next;
    }
  }
}

inline std::int64_t ControlState::arithmetic(Opcode opcode, std::int64_t a, std::int64_t b) {
  switch (opcode) {
    case Opcode::kScalarAdd:
      return wrapped(a, 1, b);
    case Opcode::kScalarMul:
      return wrapped(0, a, b);
    case Opcode::kScalarMin:
      return std::min(a, b);
    case Opcode::kScalarMax:
      return std::max(a, b);
    case Opcode::kScalarLess:
      return a < b ? 1 : 0;
    default:
      if (b <= 0) refuse("a divisor is not positive");
      return opcode == Opcode::kScalarDiv ? a / b : a % b;
  }
}

inline std::int64_t ControlState::begin_loop(const Loop& loop, std::int64_t body) {
  if (loop.body_bytes <= 0 || loop.body_bytes > UINT32_MAX) refuse("the loop has no valid length");
  if (loop.count <= 0) return body + loop.body_bytes;
  if (depth_ == loops_.size()) refuse("loops are nested too deeply");
  loops_[depth_] = {loop, body, scope_};
  return start_iteration(loops_[depth_++]);
}

inline ControlState::OpenLoop& ControlState::innermost() {
  if (depth_ == 0) refuse("there is no loop to end");
  return loops_[depth_ - 1];
}

inline std::int64_t ControlState::start_iteration(const OpenLoop& open) {
  const Loop& loop = open.loop;
  if (loop.index != kOneRegister) set_register(loop.index, loop.first);
  if (loop.mark == static_cast<std::int64_t>(LoopMark::kStep)) scope_.step = loop.first;
  if (loop.mark == static_cast<std::int64_t>(LoopMark::kLayer)) scope_.layer = loop.first;
  return open.body;
}

inline std::int64_t ControlState::leave_loop() {
  const OpenLoop& open = innermost();
  --depth_;
  scope_ = open.outside;
  return open.body + open.loop.body_bytes;
}

}  // namespace vp_npu

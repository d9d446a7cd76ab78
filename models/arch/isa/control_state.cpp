#include "models/arch/isa/control_state.hpp"

#include "models/arch/isa/bad_command.hpp"

namespace vp_npu {

ControlState::ControlState(Address parameter_block) {
  registers_[kOneRegister] = 1;
  registers_[kParameterRegister] = static_cast<std::int64_t>(parameter_block);
}

void ControlState::set_register(std::int64_t index, std::int64_t value) {
  if (index <= kOneRegister || index >= kRegisters) {
    refuse_command("register " + std::to_string(index) + " cannot be written");
  }
  registers_[index] = value;
}

std::int64_t ControlState::execute(const Command& command, std::int64_t next) {
  switch (command.opcode()) {
    case Opcode::kLoopBegin:
      return begin_loop(command.as<Loop>(), next);
    case Opcode::kLoopEnd: {
      OpenLoop& open = innermost();
      if (next != open.body + open.loop.body_bytes)
        refuse_command("LOOP_END is not where its LOOP_BEGIN says");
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

std::int64_t ControlState::arithmetic(Opcode opcode, std::int64_t a, std::int64_t b) {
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
      if (b <= 0) refuse_command("a divisor is not positive");
      return opcode == Opcode::kScalarDiv ? a / b : a % b;
  }
}

std::int64_t ControlState::begin_loop(const Loop& loop, std::int64_t body) {
  if (loop.body_bytes <= 0 || loop.body_bytes > UINT32_MAX)
    refuse_command("the loop has no valid length");
  if (loop.count <= 0) return body + loop.body_bytes;
  if (depth_ == loops_.size()) refuse_command("loops are nested too deeply");
  loops_[depth_] = {loop, body, scope_};
  return start_iteration(loops_[depth_++]);
}

ControlState::OpenLoop& ControlState::innermost() {
  if (depth_ == 0) refuse_command("there is no loop to end");
  return loops_[depth_ - 1];
}

std::int64_t ControlState::start_iteration(const OpenLoop& open) {
  const Loop& loop = open.loop;
  if (loop.index != kOneRegister) set_register(loop.index, loop.first);
  if (loop.mark == static_cast<std::int64_t>(LoopMark::kStep)) scope_.step = loop.first;
  if (loop.mark == static_cast<std::int64_t>(LoopMark::kLayer)) scope_.layer = loop.first;
  return open.body;
}

std::int64_t ControlState::leave_loop() {
  const OpenLoop& open = innermost();
  --depth_;
  scope_ = open.outside;
  return open.body + open.loop.body_bytes;
}

}  // namespace vp_npu

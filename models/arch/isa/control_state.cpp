#include "models/arch/isa/control_state.hpp"

#include "models/arch/isa/bad_command.hpp"

namespace vp_npu {

ControlState::ControlState(Address parameter_block) {
  registers_[kOneRegister] = 1;
  registers_[kParameterRegister] = static_cast<std::int64_t>(parameter_block);
}

void ControlState::refuse(const char* problem) {
  refuse_command(problem);
}

void ControlState::refuse_register(std::int64_t index) {
  refuse_command("register " + std::to_string(index) + " cannot be written");
}

}  // namespace vp_npu

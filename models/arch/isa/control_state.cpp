#include "models/arch/isa/control_state.hpp"

#include <utility>

#include "models/arch/isa/bad_command.hpp"

namespace vp_npu {

PreparedInstruction::PreparedInstruction(Instruction whole)
    : instruction(std::move(whole)),
      field_count(fields_of(info_of(instruction.opcode).format).size()) {
  for (const Term& term : instruction.terms) {
    if (term.reg == kOneRegister) {
      std::int64_t& field = constants[term.field];
      field = static_cast<std::int64_t>(static_cast<std::uint64_t>(field) + term.factor);
    } else {
      variable_terms.push_back(term);
    }
  }
}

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

#include "models/arch/isa/prepared_instruction.hpp"

#include <utility>

namespace vp_npu {

PreparedInstruction::PreparedInstruction(Instruction whole, std::uint64_t serial)
    : kinship{serial, 0},
      instruction(std::move(whole)),
      field_count(fields_of(info_of(instruction.opcode).format).size()) {
  for (std::size_t field = 0; field < field_count; ++field) {
    const std::size_t first = steps.size();
    std::uint64_t constant = 0;
    for (const Term& term : instruction.terms) {
      if (term.field != field) continue;
      const auto factor = static_cast<std::uint64_t>(term.factor);
      if (term.reg == kOneRegister) {
        constant += factor;
      } else {
        steps.push_back({UINT64_MAX, 0, factor, term.reg, term.field});
      }
    }
    constants[field] = static_cast<std::int64_t>(constant);
    if (steps.size() == first) continue;
    steps[first].kept = 0;
    steps[first].constant = constant;
    kinship.variable_fields |= std::uint64_t{1} << field;
  }
}

}  // namespace vp_npu

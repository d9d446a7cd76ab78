#include <algorithm>
#include <cmath>
#include <fmt/core.h>

#include "models/arch/data_type.hpp"
#include "models/arch/isa/assembly.hpp"
#include "models/arch/isa/assembly_syntax.hpp"

namespace vp_npu {
namespace {

std::string constant_text(std::int64_t value, FieldKind kind) {
  const auto code = static_cast<std::uint64_t>(value);
  if (kind == FieldKind::kType && code < kDataTypes.size())
    return std::string(kDataTypes[code].name);
  if (kind == FieldKind::kRegister && code < kRegisters) return fmt::format("@r{}", value);
  if (kind == FieldKind::kAddress && value > 0) return fmt::format("{:#x}", value);
  if (kind == FieldKind::kFloat && code <= UINT32_MAX && std::isnormal(float_of_field(value))) {
    return fmt::format("f({})", float_of_field(value));
  }
  return std::to_string(value);
}

std::string semaphores_text(const char* label, const std::vector<SemaphoreUse>& uses) {
  std::string text;
  for (const SemaphoreUse& use : uses) {
    text += text.empty() ? fmt::format(" {}=", label) : ",";
    text += use.count == 1 ? fmt::format("s{}", use.id) : fmt::format("s{}*{}", use.id, use.count);
  }
  return text;
}

std::string instruction_text(const Instruction& instruction) {
  const OpcodeInfo& info = info_of(instruction.opcode);
  std::string text(info.name);
  if (info.unit != Unit::kSequencer) text += " on=" + queue_name(instruction.queue);
  text +=
      semaphores_text("wait", instruction.waits) + semaphores_text("signal", instruction.signals);
  const std::vector<FieldInfo>& fields = fields_of(info.format);
  for (std::size_t field = 0; field < fields.size(); ++field) {
    const std::string value = disassemble_field(instruction, field);
    if (!value.empty()) text += " " + fields[field].name + "=" + value;
  }
  return text;
}

std::string section_text(const Section& section, const std::vector<std::string>& operators) {
  std::string text;
  std::size_t depth = 0;
  std::uint16_t current_operator = 0;
  for (std::size_t index = 0; index < section.instructions.size(); ++index) {
    const Instruction& instruction = section.instructions[index];
    if (instruction.operator_id != current_operator) {
      current_operator = instruction.operator_id;
      text += fmt::format("\n.in {}", current_operator);
      if (current_operator < operators.size())
        text += "  # " + quoted_word(operators[current_operator]);
      text += '\n';
    }
    if (instruction.opcode == Opcode::kLoopEnd && depth > 0) --depth;
    if (index < section.offsets.size()) text += fmt::format("{:06x}: ", section.offsets[index]);
    text += std::string(2 * std::min<std::size_t>(depth, kMaxLoopDepth), ' ') +
            instruction_text(instruction) + '\n';
    if (instruction.opcode == Opcode::kLoopBegin) ++depth;
  }
  return text;
}

}  // namespace

std::string disassemble_field(const Instruction& instruction, std::size_t field) {
  const FieldKind kind = fields_of(info_of(instruction.opcode).format)[field].kind;
  std::string text;
  for (const Term& term : instruction.terms) {
    if (term.field != field || is_derived(instruction, term)) continue;
    if (!text.empty()) text += '+';
    if (term.reg == kOneRegister) {
      text += constant_text(term.factor, kind);
    } else {
      text += fmt::format("r{}", term.reg);
      if (term.factor != 1 || kind == FieldKind::kRegister) text += fmt::format("*{}", term.factor);
    }
  }
  return text;
}

std::string disassemble(const Stream& stream) {
  std::string text =
      fmt::format(".needs cores={} sram_bytes={} dma_engines={} weight_cache_bytes={}\n",
                  stream.cores, stream.sram_bytes, stream.dma_engines, stream.weight_cache_bytes);
  for (const std::string& name : stream.operators) text += ".operator " + quoted_word(name) + '\n';
  for (const EntryPoint& entry : stream.entries) {
    text += "\n.entry " + quoted_word(entry.name) + '\n';
    for (const Section& section : entry.sections) {
      text += ".core\n" + section_text(section, stream.operators);
    }
  }
  return text;
}

}  // namespace vp_npu

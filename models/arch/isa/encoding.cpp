#include "models/arch/isa/encoding.hpp"

#include <algorithm>
#include <fmt/core.h>

#include "models/arch/isa/bad_command.hpp"

namespace vp_npu {
namespace {

constexpr int kFieldBits = 6;
static_assert(kMaxFields <= 1U << kFieldBits);

void put(Bytes& out, std::uint64_t value, int size) {
  for (int i = 0; i < size; ++i) out.push_back(static_cast<std::uint8_t>(value >> 8 * i));
}

std::int64_t sign_extended(std::uint64_t value, int size) {
  const int unused_bits = 64 - 8 * size;
  return static_cast<std::int64_t>(value << unused_bits) >> unused_bits;
}

class Reader {
 public:
  Reader(const std::uint8_t* bytes, std::size_t size) : next_(bytes), left_(size) {}

  bool at_end() const { return left_ == 0; }

  std::uint64_t take(std::size_t size) {
    if (size > left_) refuse_command("the instruction is cut short");
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < size; ++i) value |= std::uint64_t{*next_++} << 8 * i;
    left_ -= size;
    return value;
  }

  std::vector<SemaphoreUse> take_semaphores(std::size_t count) {
    std::vector<SemaphoreUse> uses(count);
    for (SemaphoreUse& use : uses) {
      use.id = static_cast<std::uint16_t>(take(2));
      use.count = static_cast<std::uint16_t>(take(2));
      if (use.id >= kSemaphores) refuse_command(fmt::format("there is no semaphore {}", use.id));
    }
    return uses;
  }

  Term take_term(const OpcodeInfo& info) {
    const auto tag = static_cast<std::uint8_t>(take(1));
    const int size = 1 << (tag >> kFieldBits);
    Term term{};
    term.field = tag & ((1U << kFieldBits) - 1);
    term.reg = static_cast<std::uint8_t>(take(1));
    term.factor = sign_extended(take(size), size);
    if (term.field >= fields_of(info.format).size()) {
      refuse_command(fmt::format("{} has no field {}", info.name, term.field));
    }
    if (term.reg >= kRegisters) refuse_command(fmt::format("there is no register {}", term.reg));
    return term;
  }

 private:
  const std::uint8_t* next_;
  std::size_t left_;
};

void check_destination(const Instruction& instruction, const OpcodeInfo& info) {
  if (info.unit == Unit::kSequencer) {
    if (instruction.opcode == Opcode::kWait) {
      if (instruction.queue != 0) refuse_command("WAIT takes no queue");
    } else if (instruction.queue != 0 || !instruction.waits.empty() ||
               !instruction.signals.empty()) {
      refuse_command(fmt::format("{} takes no queue and no semaphores", info.name));
    }
  } else if (instruction.queue >= kMaxQueues) {
    refuse_command(fmt::format("{} cannot run on queue {}", info.name, instruction.queue));
  } else if (info.unit != Unit::kAnyEngine && info.unit != unit_of_queue(instruction.queue)) {
    refuse_command(fmt::format("{} cannot run on {}", info.name, queue_name(instruction.queue)));
  }
}

}  // namespace

void encode(const Instruction& instruction, Bytes& out) {
  Bytes body;
  for (const auto* uses : {&instruction.waits, &instruction.signals}) {
    if (uses->size() > UINT8_MAX) refuse_command("the instruction has too many semaphores");
    for (const SemaphoreUse& use : *uses) {
      put(body, use.id, 2);
      put(body, use.count, 2);
    }
  }
  // In the order of the fields, as in assembly, so that text and bytes match one to one.
  std::vector<Term> terms = instruction.terms;
  std::stable_sort(terms.begin(), terms.end(),
                   [](const Term& a, const Term& b) { return a.field < b.field; });
  for (const Term& term : terms) {
    int size_log2 = 0;
    while (sign_extended(term.factor, 1 << size_log2) != term.factor) ++size_log2;
    put(body, term.field | size_log2 << kFieldBits, 1);
    put(body, term.reg, 1);
    put(body, term.factor, 1 << size_log2);
  }
  const std::size_t length = kInstructionHeaderBytes + body.size();
  if (length > UINT16_MAX) refuse_command("the instruction has too many terms");
  put(out, static_cast<std::uint8_t>(instruction.opcode), 1);
  put(out, instruction.queue, 1);
  put(out, length, 2);
  put(out, instruction.operator_id, 2);
  put(out, instruction.waits.size(), 1);
  put(out, instruction.signals.size(), 1);
  out.insert(out.end(), body.begin(), body.end());
}

std::size_t encoded_length(const std::uint8_t* bytes) {
  return Reader(bytes + 2, 2).take(2);
}

Instruction decode_instruction(const std::uint8_t* bytes, std::size_t available) {
  Reader header(bytes, available);
  const auto code = static_cast<std::uint8_t>(header.take(1));
  const OpcodeInfo* info = find_opcode(code);
  if (info == nullptr) refuse_command(fmt::format("there is no opcode {:#04x}", code));

  Instruction instruction;
  instruction.opcode = info->opcode;
  instruction.queue = static_cast<QueueId>(header.take(1));
  const std::size_t length = header.take(2);
  instruction.operator_id = static_cast<std::uint16_t>(header.take(2));
  const std::size_t waits = header.take(1);
  const std::size_t signals = header.take(1);
  if (length < kInstructionHeaderBytes || length > available) {
    refuse_command(
        fmt::format("the instruction's length of {} bytes does not fit its section", length));
  }

  Reader body(bytes + kInstructionHeaderBytes, length - kInstructionHeaderBytes);
  instruction.waits = body.take_semaphores(waits);
  instruction.signals = body.take_semaphores(signals);
  while (!body.at_end()) instruction.terms.push_back(body.take_term(*info));
  check_destination(instruction, *info);
  return instruction;
}

}  // namespace vp_npu

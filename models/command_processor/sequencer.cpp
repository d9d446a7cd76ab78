#include "models/command_processor/sequencer.hpp"

#include <algorithm>
#include <array>
#include <fmt/core.h>
#include <utility>

#include "firmware/little_endian.h"
#include "models/arch/isa/bad_command.hpp"
#include "models/arch/isa/control_state.hpp"
#include "models/common/clock.hpp"
#include "models/common/plain_access.hpp"
#include "models/probe/probe.hpp"

namespace vp_npu {
namespace {

using sc_core::sc_time_stamp;

// Instructions between yields, so that a long loop of scalar work cannot freeze the platform.
constexpr std::uint64_t kMaxRunAhead = 4096;

[[noreturn]] void refuse_engine(QueueId queue) {
  refuse_command("this NPU has no engine " + queue_name(queue));
}

// Those that `execute` does itself.
bool may_wait(Opcode opcode) {
  return opcode == Opcode::kEnd || opcode == Opcode::kWait || opcode == Opcode::kWriteToken ||
         opcode == Opcode::kCall || opcode == Opcode::kSetOperatingPoint ||
         opcode == Opcode::kScalarLoad || opcode == Opcode::kScalarStore;
}

}  // namespace

Sequencer::Sequencer(int core, const ComponentContext& context, Synchroniser& synchroniser)
    : clock_(context.clock),
      probe_(context.probe),
      synchroniser_(synchroniser),
      issue_cycles_(context.parameters.integer("issue_cycles")),
      operator_cycles_(context.parameters.integer("operator_cycles")),
      buffer_bytes_(context.parameters.integer("instruction_buffer_kb") * kKiB),
      queues_(synchroniser, thread_, context.parameters.integer("queue_depth"), clock_, probe_),
      fetched_bytes_(probe_.counter("command_processor.fetched_bytes")) {
  thread_.core = core;
}

void Sequencer::connect(LaunchControl& control, Memory& memory) {
  control_ = &control;
  memory_ = &memory;
  synchroniser_.add(thread_);
}

void Sequencer::fetch_tables(Address address, std::uint8_t* bytes, std::int64_t length) {
  fetched_bytes_ += length;
  transfer(Direction::kRead, address, bytes, length);
}

std::int64_t Sequencer::run(const LaunchRequest& request, const Section& section,
                            std::size_t operators) {
  const std::uint64_t first_sequence = sequence_;
  // Queued commands point into it.
  InstructionBuffer code(buffer_bytes_, section,
                         [&](std::uint32_t offset, std::uint8_t* bytes, std::uint32_t length) {
                           fetched_bytes_ += length;
                           access(Direction::kRead, request.stream + offset, bytes, length);
                         });
  std::optional<FaultReport> refused;
  offset_ = section.begin;
  read_clock();
  try {
    ControlState state(request.parameters);
    state.set_register(kGpuLayersRegister, request.gpu_layers);
    issue_all(code, state, operators);
  } catch (const DeviceFault& fault) {
    refused = {fault.code(), static_cast<std::uint32_t>(offset_), fault.what()};
  }
  catch_up();  // the engines work on until the sequencer really gets there
  if (refused) synchroniser_.abort(*refused);
  queues_.drain();
  return static_cast<std::int64_t>(sequence_ - first_sequence);
}

void Sequencer::issue_all(InstructionBuffer& code, ControlState& state, std::size_t operators) {
  const std::function<bool()> refill = [&] { return issue_at_hand(code, state); };
  Command own;
  operator_id_ = 0;
  while (!synchroniser_.fault()) {
    const InstructionBuffer::Decoded& decoded = code.at(offset_);
    const Instruction& instruction = decoded.instruction;
    if (instruction.operator_id != operator_id_) {
      check_operator(instruction, operators);
      operator_id_ = instruction.operator_id;
      if (operator_id_ != 0 && operator_time_ != sc_core::SC_ZERO_TIME) launch_operator();
    }
    if (decoded.for_engine && instruction.queue >= queues_.size()) refuse_engine(instruction.queue);
    Command* command = decoded.for_engine ? queues_.reserve(instruction.queue) : &own;
    if (command == nullptr) {
      queues_.await_room(refill);
      if (refusal_) std::rethrow_exception(std::exchange(refusal_, nullptr));
      continue;
    }
    if (synchroniser_.fault()) return;
    issue(decoded, *command, state);
    if (sequence_ % kMaxRunAhead == 0) catch_up();

    const std::int64_t next = offset_ + decoded.length;
    if (decoded.for_engine) {
      queues_.push(instruction.queue, local_time_);
      offset_ = next;
    } else {
      offset_ = execute(own, next, state);
      if (instruction.opcode == Opcode::kEnd) return;
    }
  }
}

// The same, in an engine's thread. True if it came to a full queue, and false at anything that only
// the sequencer's own thread can do.
bool Sequencer::issue_at_hand(const InstructionBuffer& code, ControlState& state) try {
  Command own;
  for (;;) {
    const InstructionBuffer::Decoded* decoded = code.at_hand(offset_);
    if (decoded == nullptr || (sequence_ + 1) % kMaxRunAhead == 0) return false;
    const Instruction& instruction = decoded->instruction;
    if (instruction.operator_id != operator_id_) return false;
    const std::int64_t next = offset_ + decoded->length;
    if (decoded->for_engine) {
      if (instruction.queue >= queues_.size()) return false;
      Command* command = queues_.reserve(instruction.queue);
      if (command == nullptr) return true;
      issue(*decoded, *command, state);
      queues_.push(instruction.queue, local_time_);
      offset_ = next;
    } else {
      if (may_wait(instruction.opcode)) return false;
      issue(*decoded, own, state);
      offset_ = state.execute(own, next);
    }
  }
} catch (const DeviceFault&) {
  refusal_ = std::current_exception();
  return false;
}

inline void Sequencer::issue(const InstructionBuffer::Decoded& decoded, Command& command,
                             ControlState& state) {
  state.issue(decoded.instruction, decoded.field_count, static_cast<std::uint32_t>(offset_),
              command);
  command.sequence = ++sequence_;
  local_time_ = std::max(local_time_, clock_.now()) + issue_time_;
}

void Sequencer::read_clock() {
  issue_time_ = clock_.cycles(issue_cycles_);
  operator_time_ = clock_.cycles(operator_cycles_);
}

void Sequencer::set_operating_point(const Scalar& scalar) {
  queues_.drain();
  if (!may_act()) return;
  local_time_ = sc_time_stamp() + control_->set_operating_point({scalar.a, scalar.b});
  read_clock();
}

// A host-driven NPU starts an operator only when the last one has ended, so nothing prefetches.
void Sequencer::launch_operator() {
  queues_.drain();
  local_time_ = std::max(local_time_, sc_time_stamp()) + operator_time_;
}

inline std::int64_t Sequencer::execute(const Command& command, std::int64_t next,
                                       ControlState& state) {
  switch (command.opcode()) {
    case Opcode::kEnd:
    case Opcode::kWait:
      drain_and_meet(command);
      return next;
    case Opcode::kWriteToken: {
      const auto token = static_cast<std::uint32_t>(command.as<Scalar>().a);
      if (may_act() && control_->write_token(token))
        probe_.emit(&Listener::token_written, token, clock_.now_ps());
      return next;
    }
    case Opcode::kCall:
      if (may_act()) control_->call(static_cast<std::uint32_t>(command.as<Scalar>().a));
      return next;
    case Opcode::kSetOperatingPoint:
      set_operating_point(command.as<Scalar>());
      return next;
    case Opcode::kScalarLoad:
    case Opcode::kScalarStore:
      if (may_act()) access_scalar(command, state);
      return next;
    default:
      return state.execute(command, next);
  }
}

// Signals come first, so that sequencers can wait for each other.
void Sequencer::drain_and_meet(const Command& command) {
  const Instruction& instruction = *command.instruction;
  queues_.drain();
  if (!may_act()) return;
  if (!instruction.signals.empty()) {
    probe_.emit(&Listener::sequencer_signalled, thread_.core, command);
    synchroniser_.give(thread_, instruction);
  }
  if (!instruction.waits.empty()) {
    if (!synchroniser_.take(thread_, command, local_time_)) return;
    probe_.emit(&Listener::sequencer_waited, thread_.core, command);
  }
  probe_.emit(&Listener::core_drained, thread_.core, command.scope, clock_.now_ps());
}

void Sequencer::access_scalar(const Command& command, ControlState& state) {
  const auto scalar = command.as<Scalar>();
  if (scalar.bytes != 4 && scalar.bytes != 8) refuse_command("a scalar has 4 or 8 bytes");
  std::array<std::uint8_t, 8> bytes{};
  if (command.opcode() == Opcode::kScalarStore) {
    vp_npu_write64(bytes.data(), scalar.b);
    access(Direction::kWrite, scalar.a, bytes.data(), scalar.bytes);
  } else {
    access(Direction::kRead, scalar.a, bytes.data(), scalar.bytes);
    state.set_register(scalar.result, static_cast<std::int64_t>(vp_npu_read64(bytes.data())));
  }
}

void Sequencer::access(Direction direction, Address address, std::uint8_t* bytes,
                       std::int64_t length) {
  transfer(direction, address, bytes, length);
  probe_.emit(&Listener::sequencer_accessed,
              SequencerAccess{thread_.core, sequence_, static_cast<std::uint32_t>(offset_),
                              direction, address, length});
}

// A stopped device makes no access. The fault thrown for that is not the first, and so is dropped.
void Sequencer::transfer(Direction direction, Address address, std::uint8_t* bytes,
                         std::int64_t length) {
  if (may_act() && timed_access(*memory_, direction, address, bytes, length)) return;
  throw DeviceFault(VP_NPU_FAULT_MEMORY_ERROR,
                    fmt::format("system memory refused {} bytes at {:#x}", length, address));
}

// The sequencer runs ahead of the kernel for as long as it only issues.
void Sequencer::catch_up() {
  if (local_time_ > sc_time_stamp()) sc_core::wait(local_time_ - sc_time_stamp());
}

// Before an effect that others see: the device may stop while the kernel catches up.
bool Sequencer::may_act() {
  catch_up();
  return !synchroniser_.fault();
}

}  // namespace vp_npu

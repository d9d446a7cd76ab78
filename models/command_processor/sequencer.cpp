#include "models/command_processor/sequencer.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <fmt/core.h>
#include <utility>

#include "firmware/little_endian.h"
#include "models/arch/isa/bad_command.hpp"
#include "models/common/clock.hpp"
#include "models/common/plain_access.hpp"
#include "models/probe/probe.hpp"

namespace vp_npu {
namespace {

using sc_core::sc_time_stamp;

[[noreturn]] void refuse_engine(QueueId queue) {
  refuse_command("this NPU has no engine " + queue_name(queue));
}

}  // namespace

Sequencer::Sequencer(int core, const ComponentContext& context, Synchroniser& synchroniser)
    : clock_(context.clock),
      probe_(context.probe),
      synchroniser_(synchroniser),
      issue_cycles_(context.parameters.integer("issue_cycles")),
      operator_cycles_(context.parameters.integer("operator_cycles")),
      buffer_bytes_(context.parameters.integer("instruction_buffer_kb") * kKiB),
      queues_(synchroniser, actor_, context.parameters.integer("queue_depth"), clock_, probe_),
      fetched_bytes_(probe_.counter("command_processor.fetched_bytes")) {
  actor_.core = core;
}

void Sequencer::connect(LaunchControl& control, Memory& memory) {
  control_ = &control;
  memory_ = &memory;
  synchroniser_.add_thread(actor_, task_);
}

void Sequencer::fetch_tables(Address address, std::uint8_t* bytes, std::int64_t length) {
  fetched_bytes_ += length;
  transfer(Direction::kRead, address, bytes, length);
}

std::int64_t Sequencer::run(const LaunchRequest& request, const Section& section,
                            std::size_t operators) {
  const std::uint64_t first_sequence = sequence_;
  // Queued commands point into it.
  InstructionBuffer code(buffer_bytes_, section, ++launches_,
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

inline Sequencer::Action Sequencer::action_of(Opcode opcode) {
  switch (opcode) {
    case Opcode::kEnd:
    case Opcode::kWait:
      return &Sequencer::drain_and_meet;
    case Opcode::kWriteToken:
      return &Sequencer::write_token;
    case Opcode::kCall:
      return &Sequencer::call_host;
    case Opcode::kSetOperatingPoint:
      return &Sequencer::set_operating_point;
    case Opcode::kScalarLoad:
    case Opcode::kScalarStore:
      return &Sequencer::access_scalar;
    default:
      return nullptr;
  }
}

void Sequencer::issue_all(InstructionBuffer& code, ControlState& state, std::size_t operators) {
  Obstacle obstacle{};
  const std::function<bool()> issue_until_full = [&] {
    obstacle = issue_at_hand(code, state, operators);
    return obstacle == Obstacle::kFullQueue;
  };
  operator_id_ = 0;
  while (!synchroniser_.fault()) {
    if (issue_until_full()) queues_.await_room(issue_until_full);
    switch (obstacle) {
      case Obstacle::kFullQueue:  // and a fault
        break;
      case Obstacle::kFetch:
        code.fetch(offset_);
        break;
      case Obstacle::kOperator:
        launch_operator();
        break;
      case Obstacle::kYield:
        catch_up();
        break;
      case Obstacle::kAction:
        (this->*action_of(own_.opcode()))(own_, state);
        if (own_.opcode() == Opcode::kEnd) return;
        offset_ = after_own_;
        break;
      case Obstacle::kRefusal:
        std::rethrow_exception(std::exchange(refusal_, nullptr));
    }
  }
}

// Never waits or throws, so a queue's task can call it too.
Sequencer::Obstacle Sequencer::issue_at_hand(InstructionBuffer& code, ControlState& state,
                                             std::size_t operators) try {
  while (sequence_ < next_yield_) {
    const InstructionBuffer::Decoded* decoded = code.at_hand(offset_);
    if (decoded == nullptr) return Obstacle::kFetch;
    const PreparedInstruction& prepared = decoded->prepared;
    const Instruction& instruction = prepared.instruction;
    if (instruction.operator_id != operator_id_) {
      check_operator(instruction, operators);
      operator_id_ = instruction.operator_id;
      if (operator_id_ != 0 && operator_time_ != sc_core::SC_ZERO_TIME) return Obstacle::kOperator;
    }
    const std::int64_t next = offset_ + decoded->length;
    if (decoded->for_engine) {
      if (instruction.queue >= queues_.size()) refuse_engine(instruction.queue);
      Command* command = queues_.reserve(prepared);
      if (command == nullptr) return Obstacle::kFullQueue;
      issue(prepared, *command, state);
      queues_.push(instruction.queue, local_time_);
      offset_ = next;
    } else {
      static_assert(sizeof(Loop) >= sizeof(Scalar));
      std::memcpy(own_.fields.data(), prepared.constants.data(), sizeof(Loop));
      issue(prepared, own_, state);
      after_own_ = next;
      if (action_of(instruction.opcode) != nullptr) return Obstacle::kAction;
      offset_ = state.execute(own_, next);
    }
  }
  next_yield_ += kMaxRunAhead;
  return Obstacle::kYield;
} catch (const DeviceFault&) {
  refusal_ = std::current_exception();
  return Obstacle::kRefusal;
}

inline void Sequencer::issue(const PreparedInstruction& prepared, Command& command,
                             ControlState& state) {
  state.issue(prepared, static_cast<std::uint32_t>(offset_), command);
  command.sequence = ++sequence_;
  local_time_ = std::max(local_time_, clock_.now()) + issue_time_;
}

void Sequencer::read_clock() {
  issue_time_ = clock_.cycles(issue_cycles_);
  operator_time_ = clock_.cycles(operator_cycles_);
}

void Sequencer::set_operating_point(const Command& command, ControlState& /*state*/) {
  const auto scalar = command.as<Scalar>();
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

void Sequencer::write_token(const Command& command, ControlState& /*state*/) {
  const auto token = static_cast<std::uint32_t>(command.as<Scalar>().a);
  if (may_act() && control_->write_token(token))
    probe_.emit(&Listener::token_written, token, clock_.now_ps());
}

void Sequencer::call_host(const Command& command, ControlState& /*state*/) {
  if (may_act()) control_->call(static_cast<std::uint32_t>(command.as<Scalar>().a));
}

// Signals come first, so that sequencers can wait for each other.
void Sequencer::drain_and_meet(const Command& command, ControlState& /*state*/) {
  const Instruction& instruction = *command.instruction;
  queues_.drain();
  if (!may_act()) return;
  if (!instruction.signals.empty()) {
    probe_.emit(&Listener::sequencer_signalled, actor_.core, command);
    synchroniser_.give(actor_, instruction);
  }
  if (!instruction.waits.empty()) {
    while (!synchroniser_.take(actor_, command, local_time_)) synchroniser_.sleep(actor_);
    if (synchroniser_.fault()) return;
    probe_.emit(&Listener::sequencer_waited, actor_.core, command);
  }
  probe_.emit(&Listener::core_drained, actor_.core, command.scope, clock_.now_ps());
}

void Sequencer::access_scalar(const Command& command, ControlState& state) {
  if (!may_act()) return;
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
              SequencerAccess{actor_.core, sequence_, static_cast<std::uint32_t>(offset_),
                              direction, address, length});
}

// A stopped device makes no access. The fault thrown for that is not the first, and so is dropped.
void Sequencer::transfer(Direction direction, Address address, std::uint8_t* bytes,
                         std::int64_t length) {
  if (may_act() && timed_access(*memory_, direction, address, bytes, length))
    return synchroniser_.sleep_until(actor_, sc_time_stamp());
  throw DeviceFault(VP_NPU_FAULT_MEMORY_ERROR,
                    fmt::format("system memory refused {} bytes at {:#x}", length, address));
}

// The sequencer runs ahead of the kernel for as long as it only issues.
void Sequencer::catch_up() {
  if (local_time_ > sc_time_stamp()) synchroniser_.sleep_until(actor_, local_time_);
}

// Before an effect that others see: the device may stop while the kernel catches up.
bool Sequencer::may_act() {
  catch_up();
  return !synchroniser_.fault();
}

}  // namespace vp_npu

// One core's sequencer: it issues its section in order, into a queue per engine.
#pragma once

#include <cstdint>
#include <exception>
#include <systemc>
#include <tlm>

#include "models/arch/isa/control_state.hpp"
#include "models/arch/isa/stream.hpp"
#include "models/command_processor/engine_queues.hpp"
#include "models/command_processor/instruction_buffer.hpp"
#include "models/common/component.hpp"

namespace vp_npu {

class Sequencer {
 public:
  using Memory = tlm::tlm_fw_transport_if<>;

  Sequencer(int core, const ComponentContext& context, Synchroniser& synchroniser);

  // During elaboration.
  void connect(LaunchControl& control, Memory& memory);
  EngineQueues& queues() { return queues_; }

  // The rest is for the one thread that this stands for.
  Synchroniser::Actor& actor() { return actor_; }

  // Reads the stream's tables, before listeners know of the launch. Throws DeviceFault.
  void fetch_tables(Address address, std::uint8_t* bytes, std::int64_t length);

  // Returns once the section has ended, or a fault has stopped it, and the queues are empty. Gives
  // the number of instructions that it executed.
  std::int64_t run(const LaunchRequest& request, const Section& section, std::size_t operators);

 private:
  // Instructions between yields, so that a long loop of scalar work cannot freeze the platform.
  static constexpr std::uint64_t kMaxRunAhead = 4096;

  // An instruction that others see, and so may have to wait.
  using Action = void (Sequencer::*)(const Command&, ControlState&);
  static Action action_of(Opcode opcode);  // null for those that the control state runs

  // What only the sequencer's own thread can deal with.
  enum class Obstacle : std::uint8_t { kFullQueue, kFetch, kOperator, kYield, kAction, kRefusal };

  void issue_all(InstructionBuffer& code, ControlState& state, std::size_t operators);
  Obstacle issue_at_hand(InstructionBuffer& code, ControlState& state, std::size_t operators);
  void issue(const PreparedInstruction& prepared, Command& command, ControlState& state);
  void read_clock();
  void launch_operator();
  void drain_and_meet(const Command& command, ControlState& state);
  void write_token(const Command& command, ControlState& state);
  void call_host(const Command& command, ControlState& state);
  void set_operating_point(const Command& command, ControlState& state);
  void access_scalar(const Command& command, ControlState& state);
  void access(Direction direction, Address address, std::uint8_t* bytes, std::int64_t length);
  void transfer(Direction direction, Address address, std::uint8_t* bytes, std::int64_t length);
  void catch_up();
  bool may_act();

  const Clock& clock_;
  Probe& probe_;
  Synchroniser& synchroniser_;
  LaunchControl* control_ = nullptr;
  Memory* memory_ = nullptr;
  Cycles issue_cycles_;
  Cycles operator_cycles_;
  sc_core::sc_time issue_time_;  // these two at the clock that was last read
  sc_core::sc_time operator_time_;
  std::int64_t buffer_bytes_;
  Synchroniser::Actor actor_;
  Scheduler::Task task_;
  EngineQueues queues_;
  std::int64_t& fetched_bytes_;

  std::uint64_t launches_ = 0;
  std::int64_t offset_ = 0;
  std::uint16_t operator_id_ = 0;
  Command own_;  // the last that was for no engine
  std::int64_t after_own_ = 0;
  std::exception_ptr refusal_;
  std::uint64_t sequence_ = 0;
  std::uint64_t next_yield_ = kMaxRunAhead;
  sc_core::sc_time local_time_;
};

}  // namespace vp_npu

// One core's sequencer: it issues its section in order, into a queue per engine.
#pragma once

#include <cstdint>
#include <exception>
#include <systemc>
#include <tlm>

#include "models/arch/isa/stream.hpp"
#include "models/command_processor/engine_queues.hpp"
#include "models/command_processor/instruction_buffer.hpp"
#include "models/common/component.hpp"

namespace vp_npu {

class ControlState;

class Sequencer {
 public:
  using Memory = tlm::tlm_fw_transport_if<>;

  Sequencer(int core, const ComponentContext& context, Synchroniser& synchroniser);

  // During elaboration.
  void connect(LaunchControl& control, Memory& memory);
  EngineQueues& queues() { return queues_; }

  // The rest is for the one thread that this stands for.
  Synchroniser::Thread& thread() { return thread_; }

  // Reads the stream's tables, before listeners know of the launch. Throws DeviceFault.
  void fetch_tables(Address address, std::uint8_t* bytes, std::int64_t length);

  // Returns once the section has ended, or a fault has stopped it, and the queues are empty. Gives
  // the number of instructions that it executed.
  std::int64_t run(const LaunchRequest& request, const Section& section, std::size_t operators);

 private:
  void issue_all(InstructionBuffer& code, ControlState& state, std::size_t operators);
  bool issue_at_hand(const InstructionBuffer& code, ControlState& state);
  void issue(const InstructionBuffer::Decoded& decoded, Command& command, ControlState& state);
  void read_clock();
  void launch_operator();
  void set_operating_point(const Scalar& scalar);
  std::int64_t execute(const Command& command, std::int64_t next, ControlState& state);
  void drain_and_meet(const Command& command);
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
  Synchroniser::Thread thread_;
  EngineQueues queues_;
  std::int64_t& fetched_bytes_;

  std::int64_t offset_ = 0;
  std::uint16_t operator_id_ = 0;
  std::exception_ptr refusal_;  // from an engine's thread
  std::uint64_t sequence_ = 0;
  sc_core::sc_time local_time_;
};

}  // namespace vp_npu

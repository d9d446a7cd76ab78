// The built-in command processor: one sequencer that issues in order into a queue per engine.
#include <algorithm>
#include <array>
#include <fmt/core.h>

#include "firmware/stream_format.h"
#include "models/arch/isa/bad_command.hpp"
#include "models/arch/isa/control_state.hpp"
#include "models/command_processor/command_processor.hpp"
#include "models/command_processor/command_processor_models.hpp"
#include "models/command_processor/engine_queues.hpp"
#include "models/command_processor/instruction_buffer.hpp"
#include "models/common/clock.hpp"
#include "models/common/plain_access.hpp"
#include "models/probe/probe.hpp"

namespace vp_npu {
namespace {

using sc_core::sc_time;
using sc_core::sc_time_stamp;

// Instructions between yields, so that a long loop of scalar work cannot freeze the platform.
constexpr std::uint64_t kMaxRunAhead = 4096;

class InOrderCommandProcessor : public CommandProcessor {
 public:
  InOrderCommandProcessor(const sc_core::sc_module_name& name, const ComponentContext& context)
      : CommandProcessor(name),
        hardware_(context.hardware),
        clock_(context.clock),
        probe_(context.probe),
        issue_time_(clock_.cycles(context.parameters.integer("issue_cycles"))),
        operator_time_(clock_.cycles(context.parameters.integer("operator_cycles"))),
        buffer_bytes_(context.parameters.integer("instruction_buffer_kb") * kKiB),
        queues_(context.parameters.integer("queue_depth"), clock_, probe_),
        fetched_bytes_(probe_.counter("command_processor.fetched_bytes")) {
    sc_core::sc_spawn([this] { serve(); }, "sequencer");
  }

 private:
  void end_of_elaboration() override {
    for (unsigned queue = 0; queue < engines.size(); ++queue)
      queues_.add_engine(*engines[static_cast<int>(queue)]);
  }

  void serve() {
    for (;;) {
      const LaunchRequest request = control->await_doorbell();
      const std::uint64_t first_sequence = sequence_;
      queues_.reset();
      offset_ = 0;
      launched_ = false;
      std::optional<InstructionBuffer> code;  // queued commands point into it
      std::optional<FaultReport> refused;
      try {
        const Section section = start(request);
        code.emplace(buffer_bytes_, section,
                     [&](std::uint32_t offset, std::uint8_t* bytes, std::uint32_t length) {
                       fetch(request.stream + offset, bytes, length);
                     });
        offset_ = section.begin;
        run(*code, ControlState(request.parameters));
      } catch (const DeviceFault& fault) {
        refused = {fault.code(), static_cast<std::uint32_t>(offset_), fault.what()};
      }
      catch_up();  // the engines work on until the sequencer really gets there
      if (refused) queues_.abort(*refused);
      queues_.drain();
      if (launched_) {
        probe_.emit(&Listener::launch_finished, queues_.fault().has_value(),
                    static_cast<std::int64_t>(sequence_ - first_sequence), clock_.now_ps());
      }
      control->finish(queues_.fault());
    }
  }

  // Fetches the stream's tables, and finds the entry point.
  Section start(const LaunchRequest& request) {
    Bytes tables(VP_NPU_HEADER_BYTES);
    fetch(request.stream, tables.data(), tables.size());
    const std::uint32_t code_offset = vp_npu_read32(&tables[VP_NPU_HEADER_CODE_OFFSET]);
    if (code_offset > tables.size() && code_offset <= VP_NPU_STREAM_MAX_BYTES) {
      tables.resize(code_offset);
      fetch(request.stream + VP_NPU_HEADER_BYTES, &tables[VP_NPU_HEADER_BYTES],
            code_offset - VP_NPU_HEADER_BYTES);
    }
    const vp_npu_stream_problem problem = vp_npu_check_tables(tables.data(), tables.size());
    if (problem != VP_NPU_STREAM_OK)
      throw DeviceFault(VP_NPU_FAULT_BAD_STREAM, vp_npu_stream_problem_text(problem));

    Stream stream = decode_tables(tables.data());
    if (stream.cores > hardware_.cores() || stream.sram_bytes > hardware_.sram_bytes() ||
        stream.dma_engines > hardware_.dma_engines()) {
      throw DeviceFault(VP_NPU_FAULT_BAD_STREAM,
                        "the stream needs more cores, SRAM or DMA engines");
    }
    if (stream.cores > 1) {
      throw DeviceFault(VP_NPU_FAULT_BAD_STREAM, "this command processor runs only one core");
    }
    if (request.entry >= stream.entries.size()) {
      throw DeviceFault(VP_NPU_FAULT_BAD_STREAM,
                        fmt::format("there is no entry point {}", request.entry));
    }
    const EntryPoint& entry = stream.entries[request.entry];
    if (stream.operators.empty()) stream.operators.emplace_back();  // 0 is always an operator
    launch_ = {entry.name, std::move(stream.operators), static_cast<int>(queues_.size())};
    launched_ = true;
    probe_.emit(&Listener::launch_started, launch_, clock_.now_ps());
    return entry.sections.front();
  }

  void run(InstructionBuffer& code, ControlState state) {
    Command own;
    std::uint16_t current_operator = 0;
    while (!queues_.fault()) {
      const InstructionBuffer::Decoded& decoded = code.at(offset_);
      const Instruction& instruction = decoded.instruction;
      if (instruction.operator_id != current_operator) {
        check_operator(instruction, launch_.operators.size());
        current_operator = instruction.operator_id;
        if (current_operator != 0 && operator_time_ != sc_core::SC_ZERO_TIME) launch_operator();
      }
      Command* command = decoded.for_engine ? reserve(instruction.queue) : &own;
      if (command == nullptr) return;
      state.issue(instruction, decoded.field_count, static_cast<std::uint32_t>(offset_), *command);
      command->sequence = ++sequence_;
      local_time_ = std::max(local_time_, sc_time_stamp()) + issue_time_;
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

  Command* reserve(QueueId queue) {
    if (queue >= queues_.size()) {
      refuse_command("this NPU has no engine " + queue_name(queue));
    }
    return queues_.reserve(queue);
  }

  // A host-driven NPU starts an operator only when the last one has ended, so nothing prefetches.
  void launch_operator() {
    queues_.drain();
    local_time_ = std::max(local_time_, sc_time_stamp()) + operator_time_;
  }

  std::int64_t execute(const Command& command, std::int64_t next, ControlState& state) {
    switch (command.opcode()) {
      case Opcode::kEnd:
      case Opcode::kWait:
        queues_.drain();
        if (may_act()) probe_.emit(&Listener::core_drained, 0, state.scope(), clock_.now_ps());
        return next;
      case Opcode::kWriteToken: {
        const auto token = static_cast<std::uint32_t>(command.as<Scalar>().a);
        if (!may_act()) return next;
        control->write_token(token);
        probe_.emit(&Listener::token_written, token, clock_.now_ps());
        return next;
      }
      case Opcode::kScalarLoad:
      case Opcode::kScalarStore:
        if (may_act()) access_scalar(command, state);
        return next;
      default:
        return state.execute(command, next);
    }
  }

  void access_scalar(const Command& command, ControlState& state) {
    const auto scalar = command.as<Scalar>();
    if (scalar.bytes != 4 && scalar.bytes != 8) {
      refuse_command("a scalar has 4 or 8 bytes");
    }
    std::array<std::uint8_t, 8> bytes{};
    if (command.opcode() == Opcode::kScalarStore) {
      vp_npu_write64(bytes.data(), scalar.b);
      access(Direction::kWrite, scalar.a, bytes.data(), scalar.bytes);
    } else {
      access(Direction::kRead, scalar.a, bytes.data(), scalar.bytes);
      state.set_register(scalar.result, static_cast<std::int64_t>(vp_npu_read64(bytes.data())));
    }
  }

  void fetch(Address address, std::uint8_t* bytes, std::int64_t length) {
    fetched_bytes_ += length;
    access(Direction::kRead, address, bytes, length);
  }

  void access(Direction direction, Address address, std::uint8_t* bytes, std::int64_t length) {
    catch_up();
    if (!timed_access(*memory[0], direction, address, bytes, length)) {
      throw DeviceFault(VP_NPU_FAULT_MEMORY_ERROR,
                        fmt::format("system memory refused {} bytes at {:#x}", length, address));
    }
    if (!launched_) return;
    probe_.emit(&Listener::sequencer_accessed,
                SequencerAccess{0, sequence_, static_cast<std::uint32_t>(offset_), direction,
                                address, length});
  }

  // The sequencer runs ahead of the kernel for as long as it only issues.
  void catch_up() {
    if (local_time_ > sc_time_stamp()) wait(local_time_ - sc_time_stamp());
  }

  // Before an effect that others see: an engine may fault while the kernel catches up.
  bool may_act() {
    catch_up();
    return !queues_.fault();
  }

  const Hardware& hardware_;
  const Clock& clock_;
  Probe& probe_;
  sc_time issue_time_;
  sc_time operator_time_;
  std::int64_t buffer_bytes_;
  EngineQueues queues_;
  std::int64_t& fetched_bytes_;

  Launch launch_;
  bool launched_ = false;  // listeners know of this launch
  std::int64_t offset_ = 0;
  std::uint64_t sequence_ = 0;
  sc_time local_time_;
};

}  // namespace

Implementation in_order_command_processor() {
  return implement<InOrderCommandProcessor>(
      "in_order", "one sequencer that issues in order into a queue per engine",
      {Parameter::integer("issue_cycles", 2, 1, 1e6, "per instruction"),
       Parameter::integer("queue_depth", 32, 1, 1024,
                          "commands per engine, the running one included"),
       Parameter::integer("instruction_buffer_kb", 64, 1, 16384, "longer loops are fetched again"),
       Parameter::integer("operator_cycles", 0, 0, 1e9,
                          "to launch an operator, with every engine idle")},
      [](const Parameters& parameters, CostModel& costs) {
        costs.issue_cycles = parameters.integer("issue_cycles");
        costs.operator_cycles = parameters.integer("operator_cycles");
      });
}

}  // namespace vp_npu

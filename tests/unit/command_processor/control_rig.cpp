#include "tests/unit/command_processor/control_rig.hpp"

#include <algorithm>
#include <deque>
#include <stdexcept>

#include "firmware/little_endian.h"
#include "models/arch/isa/assembly.hpp"
#include "models/command_processor/command_processor.hpp"
#include "models/command_processor/command_processor_models.hpp"
#include "models/common/clock.hpp"
#include "models/common/command_extension.hpp"
#include "models/common/plain_access.hpp"
#include "models/npu/register_file.hpp"
#include "models/probe/probe.hpp"

namespace vp_npu::test {
namespace {

sc_core::sc_time nanoseconds(std::int64_t count) {
  return {static_cast<double>(count), sc_core::SC_NS};
}

Hardware hardware_with(const std::map<std::string, std::int64_t>& processor_parameters) {
  Hardware hardware = default_hardware(
      {in_order_command_processor().info, {Role::kDma, "mock"}, {Role::kSram, "mock"}});
  for (const auto& [name, value] : processor_parameters) {
    hardware[Role::kCommandProcessor].parameters.values.at(name) = value;
  }
  return hardware;
}

bool in_memory(Address address, std::size_t length) {
  return address >= ControlRig::kStream && address <= ControlRig::kMemoryEnd - length;
}

}  // namespace

class ControlRig::Platform : public sc_core::sc_module, public Listener {
 public:
  Platform(const sc_core::sc_module_name& name, ControlRig& rig, Hardware hardware)
      : sc_module(name), rig_(rig), hardware_(std::move(hardware)) {
    processor_ = in_order_command_processor().make(
        "processor", {hardware_, hardware_[Role::kCommandProcessor].parameters, clock_, probe});
    auto& processor = static_cast<CommandProcessor&>(*processor_);
    processor.control(registers.launch());
    processor.memory(memory_);
    for (int queue = 0; queue < kFirstDmaQueue + hardware_.dma_engines(); ++queue) {
      processor.engines(engines_.emplace_back(sc_core::sc_gen_unique_name("engine")));
      engines_.back().register_b_transport(this, &Platform::execute);
    }
    host(registers.port);
    registers.irq(irq);
    memory_.register_b_transport(this, &Platform::access_memory);
    probe.attach(*this);
  }

 private:
  void access_memory(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    const std::size_t length = payload.get_data_length();
    if (!in_memory(payload.get_address(), length)) {
      return payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    }
    std::uint8_t* bytes = rig_.memory_at(payload.get_address());
    if (payload.is_read()) std::copy_n(bytes, length, payload.get_data_ptr());
    if (payload.is_write()) std::copy_n(payload.get_data_ptr(), length, bytes);
    delay += nanoseconds(rig_.memory_ns);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }

  // An engine may both wait and annotate, so this one does.
  void execute(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    auto& extension = *payload.get_extension<CommandExtension>();
    const std::int64_t work_ns = extension.command->fields[0];
    if (work_ns < 0) {
      extension.fault.emplace(VP_NPU_FAULT_OUT_OF_RANGE, "negative work");
      return payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    }
    wait(nanoseconds(work_ns / 2));
    delay = nanoseconds(work_ns - work_ns / 2);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }

  void launch_started(const Launch& /*launch*/, Picoseconds time) override {
    launched_ = time;
    rig_.record = {};
  }
  void launch_finished(bool /*faulted*/, std::int64_t instructions, Picoseconds time) override {
    rig_.record.instructions = instructions;
    rig_.record.end_ns = (time - launched_) / 1000;
  }
  void command_finished(const Execution& execution, const SequencerState& state) override {
    const QueueId queue = execution.command->instruction->queue;
    rig_.record.commands.push_back({queue, (execution.start - launched_) / 1000,
                                    (execution.end - launched_) / 1000, execution.blocked / 1000,
                                    execution.blocked_by, state.queue_depths[queue]});
  }

  using Target = tlm_utils::simple_target_socket<Platform>;

  ControlRig& rig_;
  Hardware hardware_;
  Clock clock_{1000};
  Target memory_{"memory"};
  std::deque<Target> engines_;
  std::unique_ptr<sc_core::sc_module> processor_;
  Picoseconds launched_ = 0;

 public:
  Probe probe;
  RegisterFile registers{"registers", hardware_, clock_, probe};
  tlm_utils::simple_initiator_socket<Platform> host{"host"};
  sc_core::sc_signal<bool> irq{"irq"};
};

ControlRig::ControlRig(const std::map<std::string, std::int64_t>& processor_parameters)
    : platform_(
          std::make_unique<Platform>("platform", *this, hardware_with(processor_parameters))) {}

ControlRig::~ControlRig() = default;

void ControlRig::simulate(const std::function<void()>& host) {
  static constexpr auto kRig = [](void* context) { return static_cast<ControlRig*>(context); };
  const vp_npu_hooks hooks{
      this, [](void* rig, std::uint32_t offset) { return kRig(rig)->read(offset); },
      [](void* rig, std::uint32_t offset, std::uint32_t value) { kRig(rig)->write(offset, value); },
      [](void* rig, Address address, const std::uint8_t* bytes, std::size_t length) {
        if (!in_memory(address, length)) return false;
        std::copy_n(bytes, length, kRig(rig)->memory_at(address));
        return true;
      },
      [](void* rig) {
        if (!kRig(rig)->interrupt()) sc_core::wait(kRig(rig)->platform_->irq.posedge_event());
      }};
  bool finished = false;
  sc_core::sc_spawn([&] {
    if (vp_npu_open(&device, &hooks) != VP_NPU_OK) return;
    host();
    finished = true;
    sc_core::sc_pause();
  });
  sc_core::sc_start();
  if (!finished) throw std::runtime_error("the host's thread never finished");
}

Bytes ControlRig::stream_of(const std::string& code) {
  return encode(assemble(
      ".operator \"\"\n.operator \"one\"\n.operator \"two\"\n.entry \"main\"\n.core\n" + code,
      "test"));
}

std::uint32_t ControlRig::offset_in(const Bytes& stream, std::size_t instruction) {
  return decode_stream(stream, "test").entries[0].sections[0].offsets.at(instruction);
}

vp_npu_status ControlRig::launch(const Bytes& stream) {
  tokens.clear();
  vp_npu_program program{};
  const vp_npu_status status =
      vp_npu_load(&device, stream.data(), stream.size(), kStream, "main", &program);
  return status == VP_NPU_OK ? vp_npu_launch(&device, &program, kParameters) : status;
}

vp_npu_status ControlRig::finish() {
  const auto keep = [](void* rig, std::uint32_t token) {
    static_cast<ControlRig*>(rig)->tokens.push_back(token);
  };
  return vp_npu_wait(&device, keep, this);
}

vp_npu_status ControlRig::run(const Bytes& stream) {
  const vp_npu_status status = launch(stream);
  return status == VP_NPU_OK ? finish() : status;
}

std::uint32_t ControlRig::read(std::uint32_t offset) {
  std::array<std::uint8_t, 4> bytes{};
  if (!timed_access(*platform_->host[0], Direction::kRead, offset, bytes.data(), bytes.size())) {
    throw std::runtime_error("a register refused a read");
  }
  return vp_npu_read32(bytes.data());
}

void ControlRig::write(std::uint32_t offset, std::uint32_t value) {
  std::array<std::uint8_t, 4> bytes{};
  vp_npu_write32(bytes.data(), value);
  if (!timed_access(*platform_->host[0], Direction::kWrite, offset, bytes.data(), bytes.size())) {
    throw std::runtime_error("a register refused a write");
  }
}

bool ControlRig::access_is_accepted(Direction direction, Address offset, std::int64_t bytes) {
  return timed_access(*platform_->host[0], direction, offset, Bytes(bytes).data(), bytes);
}

void ControlRig::sleep_ns(std::int64_t duration) {
  sc_core::wait(nanoseconds(duration));
}

bool ControlRig::interrupt() const {
  return platform_->irq.read();
}

std::string ControlRig::fault_detail() const {
  const auto& fault = platform_->registers.launch().last_fault();
  return fault ? fault->detail : "";
}

std::int64_t ControlRig::fetched_bytes() const {
  return platform_->probe.counter("command_processor.fetched_bytes");
}

}  // namespace vp_npu::test

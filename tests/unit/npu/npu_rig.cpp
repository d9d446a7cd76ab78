#include "tests/unit/npu/npu_rig.hpp"

#include <array>
#include <stdexcept>
#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/tlm_quantumkeeper.h>

#include "firmware/little_endian.h"
#include "models/arch/isa/assembly.hpp"
#include "models/common/plain_access.hpp"
#include "models/dram/dram.hpp"
#include "models/npu/builtin_models.hpp"
#include "models/npu/npu.hpp"

namespace vp_npu::test {
namespace {

sc_core::sc_time nanoseconds(std::int64_t count) {
  return {static_cast<double>(count), sc_core::SC_NS};
}

Hardware hardware_with(const NpuRig::Settings& settings) {
  Hardware hardware = default_hardware(builtin_models().catalogue());
  for (const auto& [name, value] : settings) hardware.platform.values.at(name) = value;
  return hardware;
}

struct RegisterAccess {
  std::array<std::uint8_t, 4> bytes{};
  tlm::tlm_generic_payload payload;

  RegisterAccess(tlm::tlm_command command, std::uint32_t offset, std::uint32_t value = 0) {
    vp_npu_write32(bytes.data(), value);
    payload.set_command(command);
    payload.set_address(offset);
    payload.set_data_ptr(bytes.data());
    payload.set_data_length(4);
    payload.set_streaming_width(4);
  }

  std::uint32_t result() const {
    if (!payload.is_response_ok()) throw std::runtime_error("a register refused an access");
    return vp_npu_read32(bytes.data());
  }
};

}  // namespace

class NpuRig::Platform : public sc_core::sc_module, public Listener {
 public:
  Platform(const sc_core::sc_module_name& name, NpuRig& rig, Hardware chosen, bool binds_reset)
      : sc_module(name), hardware(std::move(chosen)), rig_(rig) {
    host(npu.regs);
    host.register_nb_transport_bw(this, &Platform::respond);
    npu.mem(dram_->port);
    npu.irq(irq);
    if (binds_reset) npu.reset(reset);
    npu.probe().attach(*this);
    keeper.reset();
  }

  std::uint32_t access(RegisterAccess&& request) {
    sc_core::sc_time delay = keeper.get_local_time() + nanoseconds(rig_.host_work_ns);
    host->b_transport(request.payload, delay);
    keeper.set_and_sync(delay);
    return request.result();
  }

  Hardware hardware;
  Npu npu{"npu", hardware, builtin_models()};
  tlm_utils::simple_initiator_socket<Platform> host{"host"};
  tlm_utils::tlm_quantumkeeper keeper;
  sc_core::sc_signal<bool> irq{"irq"};
  sc_core::sc_signal<bool> reset{"reset"};
  sc_core::sc_event responded;

 private:
  tlm::tlm_sync_enum respond(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_phase& phase,
                             sc_core::sc_time& delay) {
    if (phase == tlm::BEGIN_RESP) responded.notify(delay);
    return tlm::TLM_ACCEPTED;
  }

  void launch_started(const Launch& /*launch*/, Picoseconds time) override {
    launched_ = time;
    rig_.commands.clear();
  }
  void command_finished(const Execution& execution, const SequencerState& /*state*/) override {
    rig_.commands.push_back({execution.core, execution.command->opcode(),
                             (execution.start - launched_) / 1000,
                             (execution.end - launched_) / 1000});
  }
  void interrupt_changed(bool level, Picoseconds /*time*/) override {
    rig_.interrupts += level ? 1 : 0;
  }

  NpuRig& rig_;
  Clock clock_{1000};
  std::unique_ptr<Dram> dram_ = builtin_models().make<Dram>("dram", hardware, clock_, npu.probe());
  Picoseconds launched_ = 0;
};

NpuRig::NpuRig(const Settings& settings, bool binds_reset)
    : NpuRig(hardware_with(settings), /*moves_data=*/true, binds_reset) {}

NpuRig::NpuRig(Hardware hardware, bool moves_data, bool binds_reset) {
  hardware.moves_data = moves_data;
  platform_ = std::make_unique<Platform>(sc_core::sc_gen_unique_name("platform"), *this,
                                         std::move(hardware), binds_reset);
}

NpuRig::~NpuRig() = default;

void NpuRig::spawn(std::function<void()> host) {
  sc_core::sc_spawn([this, body = std::move(host)] {
    if (open() != VP_NPU_OK) return;
    body();
    finished_ = true;
  });
}

void NpuRig::simulate() const {
  sc_core::sc_start();
  if (!finished_) throw std::runtime_error("the host's thread never finished");
}

void NpuRig::simulate(std::function<void()> host) {
  spawn(std::move(host));
  simulate();
}

vp_npu_status NpuRig::open() {
  static constexpr auto kRig = [](void* context) { return static_cast<NpuRig*>(context); };
  const vp_npu_hooks hooks{
      this, [](void* rig, std::uint32_t offset) { return kRig(rig)->read(offset); },
      [](void* rig, std::uint32_t offset, std::uint32_t value) { kRig(rig)->write(offset, value); },
      [](void* rig, Address address, const std::uint8_t* bytes, std::size_t length) {
        kRig(rig)->poke(address, {bytes, bytes + length});
        return true;
      },
      [](void* rig) {
        Platform& platform = *kRig(rig)->platform_;
        platform.keeper.sync();
        if (!platform.irq.read()) sc_core::wait(platform.irq.posedge_event());
      }};
  return vp_npu_open(&device, &hooks);
}

vp_npu_status NpuRig::launch(const std::vector<std::string>& sections, const std::string& needs) {
  std::string text =
      ".needs cores=" + std::to_string(sections.size()) + " " + needs + "\n.entry \"main\"\n";
  for (const std::string& section : sections) text += ".core\n" + section + "\nEND\n";
  const Bytes stream = encode(assemble(text, "test"));
  tokens.clear();
  vp_npu_program program{};
  const vp_npu_status status =
      vp_npu_load(&device, stream.data(), stream.size(), 0, "main", &program);
  return status == VP_NPU_OK ? vp_npu_launch(&device, &program, kParameters) : status;
}

vp_npu_status NpuRig::finish() {
  const auto keep = [](void* rig, std::uint32_t token) {
    static_cast<NpuRig*>(rig)->tokens.push_back(token);
  };
  return vp_npu_wait(&device, keep, this);
}

vp_npu_status NpuRig::run(const std::vector<std::string>& sections, const std::string& needs) {
  const vp_npu_status status = launch(sections, needs);
  return status == VP_NPU_OK ? finish() : status;
}

std::uint32_t NpuRig::read(std::uint32_t offset) {
  return platform_->access({tlm::TLM_READ_COMMAND, offset});
}

void NpuRig::write(std::uint32_t offset, std::uint32_t value) {
  platform_->access({tlm::TLM_WRITE_COMMAND, offset, value});
}

std::uint32_t NpuRig::read_without_blocking(std::uint32_t offset) {
  RegisterAccess request(tlm::TLM_READ_COMMAND, offset);
  tlm::tlm_phase phase = tlm::BEGIN_REQ;
  sc_core::sc_time delay;
  if (platform_->host->nb_transport_fw(request.payload, phase, delay) == tlm::TLM_COMPLETED)
    return request.result();
  if (phase != tlm::BEGIN_RESP) sc_core::wait(platform_->responded);
  phase = tlm::END_RESP;
  platform_->host->nb_transport_fw(request.payload, phase, delay);
  sleep_ns(1);  // the payload has no memory manager, and must outlive the target's use of it
  return request.result();
}

void NpuRig::drive_reset(bool level) {
  platform_->reset.write(level);
  sleep_ns(1);
}

void NpuRig::sleep_ns(std::int64_t duration) {
  sc_core::wait(nanoseconds(duration));
}

void NpuRig::poke(Address address, Bytes bytes) {
  const auto length = static_cast<std::int64_t>(bytes.size());
  debug_access(*platform_->npu.mem[0], Direction::kWrite, address, bytes.data(), length);
  probe().emit(&Listener::memory_loaded, address, length);
}

Bytes NpuRig::peek(Address address, std::int64_t length) {
  Bytes bytes(length);
  debug_access(*platform_->npu.mem[0], Direction::kRead, address, bytes.data(), length);
  return bytes;
}

bool NpuRig::debug_registers(Direction direction, Address offset, Bytes& bytes) {
  return debug_access(*platform_->host[0], direction, offset, bytes.data(),
                      static_cast<std::int64_t>(bytes.size()));
}

bool NpuRig::grants_register_dmi() {
  RegisterAccess request(tlm::TLM_READ_COMMAND, 0);
  tlm::tlm_dmi grant;
  return platform_->host->get_direct_mem_ptr(request.payload, grant);
}

bool NpuRig::interrupt() const {
  return platform_->irq.read();
}

std::string NpuRig::fault_detail() const {
  const auto& fault = platform_->npu.last_fault();
  return fault ? fault->detail : "";
}

const Hardware& NpuRig::hardware() const {
  return platform_->hardware;
}

Probe& NpuRig::probe() {
  return platform_->npu.probe();
}

std::int64_t NpuRig::duration_ns(int core, Opcode opcode) const {
  for (const Ran& command : commands) {
    if (command.core == core && command.opcode == opcode) return command.end_ns - command.start_ns;
  }
  return -1;
}

void set_quantum_ns(std::int64_t quantum) {
  tlm::tlm_global_quantum::instance().set(nanoseconds(quantum));
}

}  // namespace vp_npu::test

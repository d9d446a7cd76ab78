#include "cpu.hpp"

#include <cstring>
#include <stdexcept>
#include <unicorn/unicorn.h>
#include <utility>

namespace {

constexpr std::uint32_t kWfi = 0x10500073;
constexpr std::uint32_t kMie = 1 << 3;
constexpr std::uint32_t kPreviousMie = 1 << 7;
constexpr std::uint32_t kPreviousMachineMode = 3 << 11;
constexpr std::uint32_t kExternalCause = 11;
constexpr std::uint64_t kAddressSpace = std::uint64_t{1} << 32;
constexpr std::uint64_t kQuantumInstructions = 1000;
constexpr int kStackBytes = 1 << 20;  // Unicorn translates on the thread's stack

void require(uc_err status) {
  if (status != UC_ERR_OK) throw std::runtime_error(uc_strerror(status));
}

Cpu& of(void* cpu) {
  return *static_cast<Cpu*>(cpu);
}

}  // namespace

Cpu::Cpu(const sc_core::sc_module_name& name, std::vector<std::uint8_t> ram, std::uint32_t reset)
    : sc_module(name), ram_(std::move(ram)), pc_(reset) {
  require(uc_open(UC_ARCH_RISCV, UC_MODE_RISCV32, &engine_));
  require(uc_mem_map_ptr(engine_, 0, ram_.size(), UC_PROT_ALL, ram_.data()));
  require(uc_mmio_map(
      engine_, ram_.size(), kAddressSpace - ram_.size(),
      [](uc_engine* /*engine*/, std::uint64_t offset, unsigned bytes, void* cpu) {
        return of(cpu).access(tlm::TLM_READ_COMMAND, offset, bytes, 0);
      },
      this,
      [](uc_engine* /*engine*/, std::uint64_t offset, unsigned bytes, std::uint64_t value,
         void* cpu) { of(cpu).access(tlm::TLM_WRITE_COMMAND, offset, bytes, value); },
      this));
  const uc_cb_hookcode_t on_code = [](uc_engine* /*engine*/, std::uint64_t address,
                                      std::uint32_t /*bytes*/,
                                      void* cpu) { of(cpu).before_instruction(address); };
  uc_hook hook = 0;
  require(uc_hook_add(engine_, &hook, UC_HOOK_CODE, reinterpret_cast<void*>(on_code), this, 1, 0));

  sc_core::sc_spawn_options options;
  options.set_stack_size(kStackBytes);
  sc_core::sc_spawn([this] { run(); }, "run", &options);
}

Cpu::~Cpu() {
  uc_close(engine_);
}

// Unicorn neither sleeps in WFI nor takes interrupts, so the core stops and does both here.
void Cpu::run() {
  for (;;) {
    require(uc_emu_start(engine_, pc_, 0, 0, 0));
    catch_up();
    const Stop stop = std::exchange(stop_, Stop::kNone);
    if (stop == Stop::kNone) throw std::runtime_error("the core jumped to address 0");
    if (stop == Stop::kInterrupt) {
      enter_trap();
      continue;
    }
    asleep_s -= sc_core::sc_time_stamp().to_seconds();
    if (!irq.read()) wait(irq.posedge_event());
    asleep_s += sc_core::sc_time_stamp().to_seconds();
    pc_ += sizeof kWfi;
  }
}

void Cpu::before_instruction(std::uint64_t address) {
  if (stop_ != Stop::kNone) return;
  if (instructions - timed_instructions_ >= kQuantumInstructions) catch_up();
  pc_ = address;
  if (takes_interrupt()) {
    stop_ = Stop::kInterrupt;
  } else {
    ++instructions;
    if (address + sizeof kWfi <= ram_.size() &&
        std::memcmp(&ram_[address], &kWfi, sizeof kWfi) == 0)
      stop_ = Stop::kWfi;
  }
  if (stop_ != Stop::kNone) uc_emu_stop(engine_);
}

// On a little-endian host.
std::uint64_t Cpu::access(tlm::tlm_command command, std::uint64_t offset, unsigned bytes,
                          std::uint64_t value) {
  catch_up();
  tlm::tlm_generic_payload payload;
  payload.set_command(command);
  payload.set_address(ram_.size() + offset);
  payload.set_data_ptr(reinterpret_cast<unsigned char*>(&value));
  payload.set_data_length(bytes);
  payload.set_streaming_width(bytes);
  sc_core::sc_time delay;
  bus->b_transport(payload, delay);
  wait(delay);
  if (!payload.is_response_ok()) SC_REPORT_FATAL(name(), payload.get_response_string().c_str());
  return value;
}

void Cpu::catch_up() {
  const std::uint64_t count = instructions - std::exchange(timed_instructions_, instructions);
  wait(static_cast<double>(count), sc_core::SC_NS);
}

bool Cpu::takes_interrupt() const {
  return irq.read() && (read(UC_RISCV_REG_MSTATUS) & kMie) != 0 &&
         (read(UC_RISCV_REG_MIE) >> kExternalCause & 1) != 0;
}

void Cpu::enter_trap() {
  ++interrupts;
  write(UC_RISCV_REG_MEPC, pc_);
  write(UC_RISCV_REG_MCAUSE, 1U << 31 | kExternalCause);
  write(UC_RISCV_REG_MSTATUS,
        (read(UC_RISCV_REG_MSTATUS) & ~kMie) | kPreviousMie | kPreviousMachineMode);
  pc_ = read(UC_RISCV_REG_MTVEC);
}

std::uint32_t Cpu::read(int reg) const {
  std::uint64_t value = 0;
  uc_reg_read(engine_, reg, &value);
  return value;
}

void Cpu::write(int reg, std::uint32_t value) {
  const std::uint64_t wide = value;
  require(uc_reg_write(engine_, reg, &wide));
}

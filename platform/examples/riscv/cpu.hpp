// An RV32 core in machine mode, on Unicorn. Each instruction takes a nanosecond.
#pragma once

#include <cstdint>
#include <systemc>
#include <tlm_utils/simple_initiator_socket.h>
#include <vector>

struct uc_struct;

class Cpu : public sc_core::sc_module {
 public:
  tlm_utils::simple_initiator_socket<Cpu> bus{"bus"};  // for all addresses above the RAM
  sc_core::sc_in<bool> irq{"irq"};                     // the machine's external interrupt

  Cpu(const sc_core::sc_module_name& name, std::vector<std::uint8_t> ram, std::uint32_t reset);
  ~Cpu() override;

  std::uint64_t instructions = 0;
  std::uint64_t interrupts = 0;
  double asleep_s = 0;

 private:
  enum class Stop : std::uint8_t { kNone, kWfi, kInterrupt };

  void run();
  void before_instruction(std::uint64_t address);
  std::uint64_t access(tlm::tlm_command command, std::uint64_t offset, unsigned bytes,
                       std::uint64_t value);
  void catch_up();
  bool takes_interrupt() const;
  void enter_trap();
  std::uint32_t read(int reg) const;
  void write(int reg, std::uint32_t value);

  std::vector<std::uint8_t> ram_;
  uc_struct* engine_ = nullptr;
  std::uint32_t pc_;
  Stop stop_ = Stop::kNone;
  std::uint64_t timed_instructions_ = 0;
};

// The registers of firmware/registers.h, the token FIFO and the interrupt line.
#pragma once

#include <deque>
#include <optional>
#include <systemc>
#include <tlm_utils/simple_target_socket.h>

#include "models/arch/hardware.hpp"
#include "models/command_processor/launch_control.hpp"

namespace vp_npu {

class Clock;
class Probe;

class RegisterFile : public sc_core::sc_module, public LaunchControl {
 public:
  static constexpr std::size_t kTokenFifoDepth = 16;

  tlm_utils::simple_target_socket<RegisterFile> port{"port"};
  sc_core::sc_out<bool> irq{"irq"};

  RegisterFile(const sc_core::sc_module_name& name, const Hardware& hardware, const Clock& clock,
               Probe& probe);

  LaunchRequest await_doorbell() override;
  void write_token(std::uint32_t token) override;
  void finish(const std::optional<FaultReport>& fault) override;

  // Of the last launch; a reset does not clear it.
  const std::optional<FaultReport>& last_fault() const { return last_fault_; }

 private:
  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  std::uint32_t read(Address offset);
  void write(Address offset, std::uint32_t value);
  std::uint32_t pending_interrupts() const;
  void drive_interrupt();

  const Hardware& hardware_;
  const Clock& clock_;
  Probe& probe_;

  std::uint32_t status_ = 0;
  std::uint32_t irq_enable_ = 0;
  std::uint32_t irq_latched_ = 0;
  Address stream_ = 0;
  Address parameters_ = 0;
  std::optional<LaunchRequest> rung_;
  std::deque<std::uint32_t> tokens_;
  std::optional<FaultReport> last_fault_;
  sc_core::sc_event changed_;
};

}  // namespace vp_npu

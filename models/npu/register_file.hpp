// The registers of firmware/registers.h, the token FIFO, the interrupt line and reset.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <systemc>
#include <tlm_utils/simple_target_socket.h>
#include <vector>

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
  sc_core::sc_port<sc_core::sc_signal_in_if<bool>, 1, sc_core::SC_ZERO_OR_MORE_BOUND> reset{
      "reset"};

  RegisterFile(const sc_core::sc_module_name& name, const Hardware& hardware, const Clock& clock,
               Probe& probe);

  LaunchRequest await_doorbell() override;
  bool write_token(std::uint32_t token) override;
  void finish(const std::optional<FaultReport>& fault) override;
  void on_reset(std::function<void()> cancel) override;

  // Of the last launch; a reset does not clear it.
  const std::optional<FaultReport>& last_fault() const { return last_fault_; }

 private:
  enum class LaunchState : std::uint8_t { kNone, kRunning, kCancelled };

  void end_of_elaboration() override;
  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  unsigned transport_dbg(tlm::tlm_generic_payload& payload);
  std::uint32_t peek(Address offset) const;
  void write(Address offset, std::uint32_t value);
  void cancel_and_clear();
  void follow_reset_input();
  bool held_in_reset() const { return reset.size() != 0 && reset->read(); }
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
  LaunchState launch_ = LaunchState::kNone;  // the one that the command processor has taken
  std::vector<std::function<void()>> cancels_;
  std::deque<std::uint32_t> tokens_;
  std::optional<FaultReport> last_fault_;
  sc_core::sc_event changed_;
};

}  // namespace vp_npu

// The registers of firmware/registers.h, the interrupt line and the reset input.
#pragma once

#include <array>
#include <systemc>
#include <tlm_utils/simple_target_socket.h>

#include "models/arch/hardware.hpp"
#include "models/npu/launch_state.hpp"
#include "models/npu/performance_counters.hpp"

namespace vp_npu {

class Clock;
class Probe;

class RegisterFile : public sc_core::sc_module {
 public:
  tlm_utils::simple_target_socket<RegisterFile> port{"port"};
  sc_core::sc_out<bool> irq{"irq"};
  sc_core::sc_port<sc_core::sc_signal_in_if<bool>, 1, sc_core::SC_ZERO_OR_MORE_BOUND> reset{
      "reset"};

  RegisterFile(const sc_core::sc_module_name& name, const Hardware& hardware, const Clock& clock,
               Probe& probe);

  LaunchState& launch() { return launch_; }

 private:
  void end_of_elaboration() override;
  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  unsigned transport_dbg(tlm::tlm_generic_payload& payload);

  std::uint32_t peek(Address offset) const;
  std::uint32_t read(Address offset);
  void write(Address offset, std::uint32_t value);
  std::uint32_t& word(Address offset) { return words_.at(offset / 4); }
  std::uint32_t word(Address offset) const { return words_.at(offset / 4); }
  std::uint64_t pair(Address low, Address high) const;
  std::uint32_t status() const;

  void command(std::uint32_t bits);
  bool accepts(const char* what, bool needs_model);
  void ring(std::uint32_t entry);
  void unload_model();
  void allocate_cache(bool in_sram);
  void free_cache();

  void power_on();
  void follow_reset_input();
  bool held_in_reset() const { return reset.size() != 0 && reset->read(); }
  void drive_interrupt();

  const Hardware& hardware_;
  const Clock& clock_;
  Probe& probe_;
  LaunchState launch_;
  PerformanceCounters counters_;
  std::array<std::uint32_t, VP_NPU_REG_CYCLES / 4> words_{};  // of the registers that only store
  std::uint32_t model_status_ = 0;                            // MODEL_LOADED and the cache's bits
  std::int64_t cache_sram_bytes_ = 0;
  std::uint32_t first_request_ = 0;  // BATCH_IDX at the doorbell
};

}  // namespace vp_npu

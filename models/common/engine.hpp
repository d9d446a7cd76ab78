// What the MAC array, the vector unit and the DMA engines have in common.
#pragma once

#include <bitset>
#include <cstdint>
#include <systemc>
#include <tlm>
#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

#include "models/common/blocking_target.hpp"
#include "models/common/command_extension.hpp"
#include "models/common/command_plan.hpp"
#include "models/common/component.hpp"

namespace vp_npu {

// Has no process of its own: a command runs in the thread that sends it, one at a time.
class Engine : public sc_core::sc_module {
 public:
  tlm_utils::simple_target_socket<Engine> commands{"commands"};  // takes a CommandExtension
  tlm_utils::simple_initiator_socket<Engine> sram{"sram"};       // sends an SramClaim

 protected:
  Engine(const sc_core::sc_module_name& name, const ComponentContext& context, Unit unit);

  const Clock& clock() const { return clock_; }
  bool moves_data() const { return moves_data_; }

  // Claims the SRAM for a command that starts now and alone would take `work.compute_cycles`.
  // Fills in the SRAM's part of `work`, and gives the command's time. Throws DeviceFault for an
  // access out of range.
  sc_core::sc_time claim_sram(CommandPlan& plan, Work& work);

  // Throws what `claim_sram` would, and claims nothing.
  void check_sram(const Footprint& footprint);

  // The byte at an address that a claim has accepted. Only for runs that move data.
  std::uint8_t* sram_data(Address address = 0);

 private:
  // Gives the time that the command still needs on return. May throw DeviceFault.
  virtual sc_core::sc_time execute(CommandExtension& request) = 0;

  void send_claim(const Footprint& footprint, SramDemand* demand, bool checks_only);
  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);

  const Clock& clock_;
  std::bitset<256> opcodes_;  // those of its unit
  bool moves_data_;
  BlockingTarget sram_target_;
  tlm::tlm_generic_payload claim_payload_;
  SramClaim* claim_;  // the payload frees it
};

}  // namespace vp_npu

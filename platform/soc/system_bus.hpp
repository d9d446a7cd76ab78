// The stand-alone platform's address decoder. It takes no time of its own.
#pragma once

#include <systemc>
#include <tlm_utils/multi_passthrough_target_socket.h>
#include <tlm_utils/simple_initiator_socket.h>

#include "models/arch/units.hpp"

namespace vp_npu {

constexpr Address kRegisterBase = 0x40001000;
constexpr Address kDramBase = 0x80000000;

class SystemBus : public sc_core::sc_module {
 public:
  tlm_utils::multi_passthrough_target_socket<SystemBus> host{"host"};
  tlm_utils::multi_passthrough_target_socket<SystemBus> npu{"npu"};  // reaches only the DRAM
  tlm_utils::simple_initiator_socket<SystemBus> registers{"registers"};
  tlm_utils::simple_initiator_socket<SystemBus> dram{"dram"};

  explicit SystemBus(const sc_core::sc_module_name& name);

 private:
  void from_host(int initiator, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  void to_dram(int initiator, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  unsigned debug_dram(int initiator, tlm::tlm_generic_payload& payload);
};

}  // namespace vp_npu

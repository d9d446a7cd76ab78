// Divides the system bus's register window among the devices, a page for each in the order in which
// they are bound.
#pragma once

#include <systemc>
#include <tlm_utils/multi_passthrough_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

#include "firmware/registers.h"

namespace vp_npu {

class RegisterBus : public sc_core::sc_module {
 public:
  tlm_utils::simple_target_socket<RegisterBus> port{"port"};
  tlm_utils::multi_passthrough_initiator_socket<RegisterBus> devices{"devices"};

  explicit RegisterBus(const sc_core::sc_module_name& name) : sc_module(name) {
    port.register_b_transport(this, &RegisterBus::b_transport);
  }

 private:
  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    const std::uint64_t address = payload.get_address();
    const std::uint64_t page = address / VP_NPU_REGISTER_SPACE_BYTES;
    if (page >= devices.size()) return payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    payload.set_address(address % VP_NPU_REGISTER_SPACE_BYTES);
    devices[static_cast<int>(page)]->b_transport(payload, delay);
    payload.set_address(address);
  }
};

}  // namespace vp_npu

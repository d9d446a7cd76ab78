// Joins any number of initiators to one memory, for blocking transport. It takes no time.
#pragma once

#include <cstdint>
#include <systemc>
#include <tlm_utils/multi_passthrough_target_socket.h>
#include <tlm_utils/simple_initiator_socket.h>

class Bus : public sc_core::sc_module {
 public:
  static constexpr std::uint64_t kMemoryBase = 0x8000'0000;

  tlm_utils::multi_passthrough_target_socket<Bus> initiators{"initiators"};
  tlm_utils::simple_initiator_socket<Bus> memory{"memory"};

  explicit Bus(const sc_core::sc_module_name& name) : sc_module(name) {
    initiators.register_b_transport(this, &Bus::b_transport);
  }

 private:
  void b_transport(int /*initiator*/, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    const std::uint64_t address = payload.get_address();
    payload.set_address(address - kMemoryBase);
    memory->b_transport(payload, delay);
    payload.set_address(address);
  }
};

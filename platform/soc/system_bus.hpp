// The stand-alone platform's address decoder and arbiter. It routes blocking and four-phase
// transactions, debug transport and DMI, and takes no time of its own.
#pragma once

#include <deque>
#include <systemc>
#include <tlm_utils/multi_passthrough_target_socket.h>
#include <tlm_utils/simple_initiator_socket.h>
#include <unordered_map>

#include "models/arch/units.hpp"
#include "models/common/blocking_target.hpp"
#include "models/transport/requester.hpp"
#include "models/transport/responder.hpp"

namespace vp_npu {

constexpr Address kRegisterBase = 0x40001000;
constexpr Address kRegisterWindowBytes = 0x4000;  // the NPU, the interrupt controller and helpers
constexpr Address kDramBase = 0x80000000;

class SystemBus : public sc_core::sc_module {
 public:
  using Initiators = tlm_utils::multi_passthrough_target_socket<SystemBus>;

  Initiators host{"host"};
  Initiators npu{"npu"};  // and whatever else reaches only the DRAM
  tlm_utils::simple_initiator_socket<SystemBus> registers{"registers"};
  tlm_utils::simple_initiator_socket<SystemBus> dram{"dram"};

  explicit SystemBus(const sc_core::sc_module_name& name);

 private:
  struct Target {
    Target(SystemBus& bus, tlm::tlm_initiator_socket<>& bound, Address first);

    tlm::tlm_initiator_socket<>& socket;
    Address base;
    Requester requests;
    BlockingTarget blocking;
  };

  void end_of_elaboration() override;

  // The callbacks of `host` and `npu` are these templates, for true and for false.
  template <bool FromHost>
  void register_callbacks(Initiators& socket);
  template <bool FromHost>
  void b_transport(int initiator, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  template <bool FromHost>
  tlm::tlm_sync_enum nb_transport_fw(int initiator, tlm::tlm_generic_payload& payload,
                                     tlm::tlm_phase& phase, sc_core::sc_time& delay);
  template <Target SystemBus::*From>
  tlm::tlm_sync_enum nb_transport_bw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay);
  unsigned debug_dram(int initiator, tlm::tlm_generic_payload& payload);
  bool point_into_dram(int initiator, tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi);
  void invalidate_dram(sc_dt::uint64 first, sc_dt::uint64 last);

  Target& decode(bool from_host, Address address);
  void add_responders(Initiators& socket, bool from_host);

  Target registers_{*this, registers, kRegisterBase};
  Target dram_{*this, dram, kDramBase};
  std::deque<Responder> responders_;  // the hosts', then the others'
  std::unordered_map<const tlm::tlm_generic_payload*, Responder*> origins_;
};

}  // namespace vp_npu

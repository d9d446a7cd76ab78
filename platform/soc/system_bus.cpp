#include "platform/soc/system_bus.hpp"

#include <algorithm>
#include <limits>

namespace vp_npu {
namespace {

// A target sees addresses from 0, and the initiator gets its own back.
class Rebased {
 public:
  Rebased(tlm::tlm_generic_payload& payload, Address base)
      : payload_(payload), address_(payload.get_address()) {
    payload.set_address(address_ - base);
  }
  ~Rebased() { payload_.set_address(address_); }
  Rebased(const Rebased&) = delete;
  Rebased& operator=(const Rebased&) = delete;

 private:
  tlm::tlm_generic_payload& payload_;
  Address address_;
};

// From the DRAM's addresses to the bus's. What would wrap round is cut off.
Address above_dram_base(Address address) {
  return std::min(address, std::numeric_limits<Address>::max() - kDramBase) + kDramBase;
}

}  // namespace

SystemBus::Target::Target(SystemBus& bus, tlm::tlm_initiator_socket<>& bound, Address first)
    : socket(bound),
      base(first),
      requests(
          bound, Requester::EndResponse::kByReturn,
          [&bus](tlm::tlm_generic_payload& payload) { bus.origins_.at(&payload)->accept(payload); },
          [&bus, first](tlm::tlm_generic_payload& payload) {
            payload.set_address(payload.get_address() + first);
            bus.origins_.extract(&payload).mapped()->respond(payload);
          }) {}

SystemBus::SystemBus(const sc_core::sc_module_name& name) : sc_module(name) {
  register_callbacks<true>(host);
  register_callbacks<false>(npu);
  registers.register_nb_transport_bw(this, &SystemBus::nb_transport_bw<&SystemBus::registers_>);
  dram.register_nb_transport_bw(this, &SystemBus::nb_transport_bw<&SystemBus::dram_>);
  dram.register_invalidate_direct_mem_ptr(this, &SystemBus::invalidate_dram);
}

template <bool FromHost>
void SystemBus::register_callbacks(Initiators& socket) {
  socket.register_b_transport(this, &SystemBus::b_transport<FromHost>);
  socket.register_nb_transport_fw(this, &SystemBus::nb_transport_fw<FromHost>);
  socket.register_transport_dbg(this, &SystemBus::debug_dram);
  socket.register_get_direct_mem_ptr(this, &SystemBus::point_into_dram);
}

void SystemBus::end_of_elaboration() {
  add_responders(host, true);
  add_responders(npu, false);
}

void SystemBus::add_responders(Initiators& socket, bool from_host) {
  for (unsigned initiator = 0; initiator < socket.size(); ++initiator) {
    const auto forward = [this, from_host,
                          index = responders_.size()](tlm::tlm_generic_payload& payload) {
      Target& target = decode(from_host, payload.get_address());
      origins_[&payload] = &responders_[index];
      payload.set_address(payload.get_address() - target.base);
      target.requests.send(payload);
    };
    responders_.emplace_back(*socket[initiator], forward);
  }
}

// An address below the DRAM wraps round to one far beyond it, which the DRAM refuses.
SystemBus::Target& SystemBus::decode(bool from_host, Address address) {
  return from_host && address - kRegisterBase < kRegisterWindowBytes ? registers_ : dram_;
}

template <bool FromHost>
void SystemBus::b_transport(int /*initiator*/, tlm::tlm_generic_payload& payload,
                            sc_core::sc_time& delay) {
  Target& target = decode(FromHost, payload.get_address());
  const Rebased rebased(payload, target.base);
  target.blocking.b_transport(target.socket, payload, delay);
}

template <bool FromHost>
tlm::tlm_sync_enum SystemBus::nb_transport_fw(int initiator, tlm::tlm_generic_payload& payload,
                                              tlm::tlm_phase& phase, sc_core::sc_time& delay) {
  return responders_[(FromHost ? 0 : host.size()) + initiator].nb_transport_fw(payload, phase,
                                                                               delay);
}

template <SystemBus::Target SystemBus::*From>
tlm::tlm_sync_enum SystemBus::nb_transport_bw(tlm::tlm_generic_payload& payload,
                                              tlm::tlm_phase& phase, sc_core::sc_time& delay) {
  return (this->*From).requests.nb_transport_bw(payload, phase, delay);
}

unsigned SystemBus::debug_dram(int /*initiator*/, tlm::tlm_generic_payload& payload) {
  const Rebased rebased(payload, kDramBase);
  return dram->transport_dbg(payload);
}

bool SystemBus::point_into_dram(int /*initiator*/, tlm::tlm_generic_payload& payload,
                                tlm::tlm_dmi& dmi) {
  if (payload.get_address() < kDramBase) {
    dmi.init();
    dmi.allow_read_write();
    dmi.set_end_address(kDramBase - 1);
    return false;
  }
  const Rebased rebased(payload, kDramBase);
  const bool granted = dram->get_direct_mem_ptr(payload, dmi);
  dmi.set_start_address(above_dram_base(dmi.get_start_address()));
  dmi.set_end_address(above_dram_base(dmi.get_end_address()));
  return granted;
}

void SystemBus::invalidate_dram(sc_dt::uint64 first, sc_dt::uint64 last) {
  for (Initiators* socket : {&host, &npu}) {
    for (unsigned initiator = 0; initiator < socket->size(); ++initiator) {
      (*socket)[initiator]->invalidate_direct_mem_ptr(above_dram_base(first),
                                                      above_dram_base(last));
    }
  }
}

}  // namespace vp_npu

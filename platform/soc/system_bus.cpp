#include "platform/soc/system_bus.hpp"

#include "firmware/registers.h"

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

}  // namespace

SystemBus::SystemBus(const sc_core::sc_module_name& name) : sc_module(name) {
  host.register_b_transport(this, &SystemBus::from_host);
  host.register_transport_dbg(this, &SystemBus::debug_dram);
  npu.register_b_transport(this, &SystemBus::to_dram);
  npu.register_transport_dbg(this, &SystemBus::debug_dram);
}

void SystemBus::from_host(int initiator, tlm::tlm_generic_payload& payload,
                          sc_core::sc_time& delay) {
  if (payload.get_address() - kRegisterBase >= VP_NPU_REGISTER_SPACE_BYTES)
    return to_dram(initiator, payload, delay);
  const Rebased rebased(payload, kRegisterBase);
  registers->b_transport(payload, delay);
}

// An address below the DRAM wraps round to one far beyond it, which the DRAM refuses.
void SystemBus::to_dram(int /*initiator*/, tlm::tlm_generic_payload& payload,
                        sc_core::sc_time& delay) {
  const Rebased rebased(payload, kDramBase);
  dram->b_transport(payload, delay);
}

unsigned SystemBus::debug_dram(int /*initiator*/, tlm::tlm_generic_payload& payload) {
  const Rebased rebased(payload, kDramBase);
  return dram->transport_dbg(payload);
}

}  // namespace vp_npu

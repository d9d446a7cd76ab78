// Joins sockets of different widths. With little-endian buses a payload's bytes lie alike at any
// width, so every call passes unchanged and takes no time.
#pragma once

#include <systemc>
#include <tlm>

namespace vp_npu {

template <unsigned InitiatorWidth, unsigned TargetWidth>
class BusWidthAdapter : public sc_core::sc_module,
                        private tlm::tlm_fw_transport_if<>,
                        private tlm::tlm_bw_transport_if<> {
 public:
  tlm::tlm_target_socket<InitiatorWidth> from_initiator{"from_initiator"};
  tlm::tlm_initiator_socket<TargetWidth> to_target{"to_target"};

  explicit BusWidthAdapter(const sc_core::sc_module_name& name) : sc_module(name) {
    from_initiator.bind(*this);
    to_target.bind(*this);
  }

 private:
  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) override {
    to_target->b_transport(payload, delay);
  }
  tlm::tlm_sync_enum nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override {
    return to_target->nb_transport_fw(payload, phase, delay);
  }
  bool get_direct_mem_ptr(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi) override {
    return to_target->get_direct_mem_ptr(payload, dmi);
  }
  unsigned transport_dbg(tlm::tlm_generic_payload& payload) override {
    return to_target->transport_dbg(payload);
  }

  tlm::tlm_sync_enum nb_transport_bw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override {
    return from_initiator->nb_transport_bw(payload, phase, delay);
  }
  void invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last) override {
    from_initiator->invalidate_direct_mem_ptr(first, last);
  }
};

// From `Npu::mem` to a wider bus.
template <unsigned BusWidth>
using ToWideBus = BusWidthAdapter<32, BusWidth>;

// From a wider bus to `Npu::regs` or `Dram::port`.
template <unsigned BusWidth>
using FromWideBus = BusWidthAdapter<BusWidth, 32>;

}  // namespace vp_npu

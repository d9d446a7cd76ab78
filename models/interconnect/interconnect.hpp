// The interconnect role: everything in the NPU that reaches memory goes through it.
#pragma once

#include <systemc>
#include <tlm>
#include <tlm_utils/multi_passthrough_target_socket.h>
#include <tlm_utils/simple_initiator_socket.h>

#include "models/common/component.hpp"

namespace vp_npu {

class Interconnect : public sc_core::sc_module {
 public:
  static constexpr Role kRole = Role::kInterconnect;

  // Tiles, plain b_transport and debug transport pass unchanged. b_transport may wait. DMI is
  // refused, as it would bypass contention.
  tlm_utils::multi_passthrough_target_socket<Interconnect, 32> initiators;
  tlm_utils::simple_initiator_socket<Interconnect, 32> memory;

  Interconnect(const sc_core::sc_module_name& name, const ComponentContext& context);

  // From now on, tiles end no sooner than this rate allows for all of them together. 0 is no limit.
  void limit_rate(double gbps);

 protected:
  // Passes a transfer of `bytes`, never 0, to `memory`, and takes the interconnect's own time by
  // waiting or by adding to `delay`. Other threads may call while one waits.
  virtual void carry(tlm::tlm_generic_payload& payload, double bytes, sc_core::sc_time& delay) = 0;

 private:
  void b_transport(int initiator, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  unsigned transport_dbg(int initiator, tlm::tlm_generic_payload& payload);
  bool get_direct_mem_ptr(int initiator, tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi);
  void carry_paced(tlm::tlm_generic_payload& payload, double bytes, sc_core::sc_time& delay);

  const Clock& pacing_clock_;
  double paced_ps_per_byte_ = 0;
  double paid_until_ps_ = 0;  // the earliest end of the last tile
};

}  // namespace vp_npu

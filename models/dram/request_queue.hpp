// Serves four-phase requests with a function that may block, so that a DRAM model needs to know
// only b_transport. Each request that it holds has a thread.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <vector>

#include "models/transport/responder.hpp"

namespace vp_npu {

class Clock;

class RequestQueue {
 public:
  using Serve = std::function<void(tlm::tlm_generic_payload&, sc_core::sc_time&)>;

  // END_REQ waits until fewer than `depth` requests are held, and until the request before has
  // come in at `intake_gbps`.
  RequestQueue(tlm::tlm_bw_transport_if<>& initiator, const Clock& clock, std::size_t depth,
               double intake_gbps, Serve serve);

  tlm::tlm_sync_enum nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) {
    return responder_.nb_transport_fw(payload, phase, delay);
  }

 private:
  struct Worker {
    tlm::tlm_generic_payload* payload = nullptr;
    sc_core::sc_event assigned;
  };

  void admit();
  void work(Worker& worker);

  const Clock& clock_;
  std::size_t depth_;
  double intake_ps_per_byte_;
  Serve serve_;
  Responder responder_;
  tlm::tlm_generic_payload* waiting_ = nullptr;  // for END_REQ
  sc_core::sc_time intake_free_;
  sc_core::sc_event may_admit_;
  std::deque<Worker> workers_;
  std::vector<Worker*> idle_;
};

}  // namespace vp_npu

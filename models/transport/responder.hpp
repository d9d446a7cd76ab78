// The target's half of the four-phase base protocol on one socket.
#pragma once

#include <deque>
#include <functional>
#include <systemc>
#include <tlm>
#include <tlm_utils/peq_with_cb_and_phase.h>

namespace vp_npu {

class Responder {
 public:
  using Callback = std::function<void(tlm::tlm_generic_payload&)>;

  // Each payload is `requested` at its annotated time, from a method process. The owner then calls
  // `accept` and `respond` for it, in that order; until `accept` the initiator can send no other.
  // `ended`, if given, tells that there is one response fewer.
  Responder(tlm::tlm_bw_transport_if<>& initiator, Callback requested,
            std::function<void()> ended = {});

  void accept(tlm::tlm_generic_payload& payload);
  // Responses go out in order, each once the one before has ended.
  void respond(tlm::tlm_generic_payload& payload);
  std::size_t responses() const { return responses_.size(); }

  // For the socket's owner to pass on.
  tlm::tlm_sync_enum nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay);

 private:
  void begin_response();
  void end_response(tlm::tlm_generic_payload& payload, const sc_core::sc_time& delay);
  void on_phase(tlm::tlm_generic_payload& payload, const tlm::tlm_phase& phase);

  tlm::tlm_bw_transport_if<>& initiator_;
  Callback requested_;
  std::function<void()> ended_;
  std::deque<tlm::tlm_generic_payload*> responses_;  // the first is with the initiator
  tlm::tlm_generic_payload no_payload_;  // stands in `phases_` for one that has been given back
  tlm_utils::peq_with_cb_and_phase<Responder> phases_{this, &Responder::on_phase};
};

}  // namespace vp_npu

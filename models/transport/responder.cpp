#include "models/transport/responder.hpp"

#include <utility>

namespace vp_npu {

Responder::Responder(tlm::tlm_bw_transport_if<>& initiator, Callback requested,
                     std::function<void()> ended)
    : initiator_(initiator), requested_(std::move(requested)), ended_(std::move(ended)) {}

tlm::tlm_sync_enum Responder::nb_transport_fw(tlm::tlm_generic_payload& payload,
                                              tlm::tlm_phase& phase, sc_core::sc_time& delay) {
  if (phase == tlm::END_RESP) {
    end_response(payload, delay);
    return tlm::TLM_COMPLETED;
  }
  if (phase == tlm::BEGIN_REQ) {
    if (payload.has_mm()) payload.acquire();
    phases_.notify(payload, phase, delay);
  }
  return tlm::TLM_ACCEPTED;
}

void Responder::accept(tlm::tlm_generic_payload& payload) {
  tlm::tlm_phase phase = tlm::END_REQ;
  sc_core::sc_time delay;
  initiator_.nb_transport_bw(payload, phase, delay);
}

void Responder::respond(tlm::tlm_generic_payload& payload) {
  responses_.push_back(&payload);
  if (responses_.size() == 1) begin_response();
}

void Responder::begin_response() {
  tlm::tlm_generic_payload& payload = *responses_.front();
  tlm::tlm_phase phase = tlm::BEGIN_RESP;
  sc_core::sc_time delay;
  if (initiator_.nb_transport_bw(payload, phase, delay) != tlm::TLM_ACCEPTED) {
    end_response(payload, delay);
  }
}

// The initiator gets its payload back at once; only the next response waits for the delay.
void Responder::end_response(tlm::tlm_generic_payload& payload, const sc_core::sc_time& delay) {
  if (payload.has_mm()) payload.release();
  phases_.notify(no_payload_, tlm::END_RESP, delay);
}

void Responder::on_phase(tlm::tlm_generic_payload& payload, const tlm::tlm_phase& phase) {
  if (phase == tlm::BEGIN_REQ) return requested_(payload);
  responses_.pop_front();
  if (!responses_.empty()) begin_response();
  if (ended_) ended_();
}

}  // namespace vp_npu

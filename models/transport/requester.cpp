#include "models/transport/requester.hpp"

#include <utility>

namespace vp_npu {

Requester::Requester(Port& port, EndResponse end_response, Callback accepted, Callback answered)
    : port_(port),
      end_response_(end_response),
      accepted_(std::move(accepted)),
      answered_(std::move(answered)) {}

void Requester::send(tlm::tlm_generic_payload& payload) {
  unaccepted_.push_back(&payload);
  if (unaccepted_.size() == 1) begin_request();
}

void Requester::begin_request() {
  tlm::tlm_generic_payload& payload = *unaccepted_.front();
  tlm::tlm_phase phase = tlm::BEGIN_REQ;
  sc_core::sc_time delay;
  const tlm::tlm_sync_enum status = port_->nb_transport_fw(payload, phase, delay);
  if (status == tlm::TLM_COMPLETED) phase = tlm::END_RESP;
  if (status != tlm::TLM_ACCEPTED) phases_.notify(payload, phase, delay);
}

tlm::tlm_sync_enum Requester::nb_transport_bw(tlm::tlm_generic_payload& payload,
                                              tlm::tlm_phase& phase, sc_core::sc_time& delay) {
  if (phase != tlm::END_REQ && phase != tlm::BEGIN_RESP) return tlm::TLM_ACCEPTED;
  const bool ends = phase == tlm::BEGIN_RESP && end_response_ == EndResponse::kByReturn;
  if (ends) phase = tlm::END_RESP;
  phases_.notify(payload, phase, delay);
  return ends ? tlm::TLM_UPDATED : tlm::TLM_ACCEPTED;
}

void Requester::on_phase(tlm::tlm_generic_payload& payload, const tlm::tlm_phase& phase) {
  if (phase == tlm::BEGIN_RESP) {
    tlm::tlm_phase end = tlm::END_RESP;
    sc_core::sc_time delay;
    port_->nb_transport_fw(payload, end, delay);
  }
  // A response implies the end of its request.
  if (!unaccepted_.empty() && unaccepted_.front() == &payload) {
    unaccepted_.pop_front();
    if (!unaccepted_.empty()) begin_request();
    accepted_(payload);
  }
  if (phase != tlm::END_REQ) answered_(payload);
}

}  // namespace vp_npu

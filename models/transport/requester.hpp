// The initiator's half of the four-phase base protocol on one socket.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <systemc>
#include <tlm>
#include <tlm_utils/peq_with_cb_and_phase.h>

namespace vp_npu {

class Requester {
 public:
  using Port = sc_core::sc_port_b<tlm::tlm_fw_transport_if<>>;
  using Callback = std::function<void(tlm::tlm_generic_payload&)>;

  // Both are legal. Some targets take only END_RESP as a call of its own, and DRAMSys wants it
  // returned from BEGIN_RESP with TLM_UPDATED.
  enum class EndResponse : std::uint8_t { kByCall, kByReturn };

  // Whatever phases the target skips, each payload is `accepted` and later `answered`, at the
  // annotated times and from a method process. By then its response has been ended.
  Requester(Port& port, EndResponse end_response, Callback accepted, Callback answered);

  // Requests go out in order, each once the one before is accepted. The payload must live until it
  // is answered.
  void send(tlm::tlm_generic_payload& payload);
  bool can_send_at_once() const { return unaccepted_.empty(); }

  // For the socket's owner to pass on.
  tlm::tlm_sync_enum nb_transport_bw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay);

 private:
  void begin_request();
  void on_phase(tlm::tlm_generic_payload& payload, const tlm::tlm_phase& phase);

  Port& port_;
  EndResponse end_response_;
  Callback accepted_;
  Callback answered_;
  std::deque<tlm::tlm_generic_payload*> unaccepted_;  // the first is with the target
  tlm_utils::peq_with_cb_and_phase<Requester> phases_{this, &Requester::on_phase};
};

}  // namespace vp_npu

// A flat memory that shares no code with ours, and answers in each way that the protocol allows.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <tlm_utils/simple_target_socket.h>
#include <vector>

namespace vp_npu::test::transport {

enum class Manner : std::uint8_t {
  kCompletes,        // returns TLM_COMPLETED
  kReturnsResponse,  // returns BEGIN_RESP, and takes no other request until END_RESP
  kSkipsEndRequest,
  kFourPhases,   // and every third response is overtaken
  kLikeDramsys,  // four phases, by the rules in docs/embedding/dramsys.md
};

class MockMemory : public sc_core::sc_module {
 public:
  static constexpr double kAcceptNs = 2, kLatencyNs = 100;

  struct Request {
    std::uint64_t address;
    unsigned bytes;
  };

  tlm_utils::simple_target_socket<MockMemory> port{"port"};
  std::vector<std::uint8_t> bytes = std::vector<std::uint8_t>(1 << 20);
  bool grants_dmi = false;
  std::vector<Request> requests;
  std::vector<double> request_times_ns;  // the kernel's, without the annotation
  int most_outstanding = 0;
  std::vector<std::string> complaints;

  explicit MockMemory(Manner manner = Manner::kFourPhases,
                      const sc_core::sc_module_name& name = sc_core::sc_gen_unique_name("memory"))
      : sc_module(name), manner_(manner) {
    port.register_b_transport(this, &MockMemory::b_transport);
    port.register_nb_transport_fw(this, &MockMemory::nb_transport_fw);
    port.register_get_direct_mem_ptr(this, &MockMemory::get_direct_mem_ptr);
    port.register_transport_dbg(this, &MockMemory::transport_dbg);
  }

 private:
  using Payload = tlm::tlm_generic_payload;

  // Only a memory manager frees it.
  struct Mark : tlm::tlm_extension<Mark> {
    tlm::tlm_extension_base* clone() const override { return new Mark; }
    void copy_from(const tlm::tlm_extension_base& /*other*/) override {}
  };

  static sc_core::sc_time ns(double count) { return {count, sc_core::SC_NS}; }

  void note(const Payload& payload) {
    requests.push_back({payload.get_address(), payload.get_data_length()});
    request_times_ns.push_back(sc_core::sc_time_stamp() / ns(1));
  }

  unsigned transport_dbg(Payload& payload) {
    const unsigned length = payload.get_data_length();
    const bool inside = length <= bytes.size() && payload.get_address() <= bytes.size() - length;
    payload.set_response_status(inside ? tlm::TLM_OK_RESPONSE : tlm::TLM_ADDRESS_ERROR_RESPONSE);
    if (!inside) return 0;
    std::uint8_t* stored = bytes.data() + payload.get_address();
    if (payload.is_read()) std::copy_n(stored, length, payload.get_data_ptr());
    if (payload.is_write()) std::copy_n(payload.get_data_ptr(), length, stored);
    return length;
  }

  void b_transport(Payload& payload, sc_core::sc_time& delay) {
    note(payload);
    transport_dbg(payload);
    payload.set_dmi_allowed(grants_dmi);
    delay += ns(kLatencyNs);
  }

  bool get_direct_mem_ptr(Payload& /*payload*/, tlm::tlm_dmi& dmi) {
    dmi.set_dmi_ptr(bytes.data());
    dmi.set_end_address(bytes.size() - 1);
    dmi.allow_read_write();
    return grants_dmi;
  }

  tlm::tlm_sync_enum nb_transport_fw(Payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) {
    if (phase == tlm::END_RESP) {
      if (manner_ != Manner::kLikeDramsys) response_ended_.notify(delay);
      return tlm::TLM_ACCEPTED;
    }
    note(payload);
    if (manner_ == Manner::kCompletes || manner_ == Manner::kReturnsResponse) {
      transport_dbg(payload);
      delay += ns(kLatencyNs);
      if (manner_ == Manner::kCompletes) return tlm::TLM_COMPLETED;
      phase = tlm::BEGIN_RESP;
      return tlm::TLM_UPDATED;
    }
    if (manner_ == Manner::kLikeDramsys) check_like_dramsys(payload);
    payload.acquire();
    most_outstanding = std::max(most_outstanding, ++outstanding_);
    sc_core::sc_spawn([this, &payload, late = requests.size() % 3 == 0] { serve(payload, late); });
    return tlm::TLM_ACCEPTED;
  }

  void check_like_dramsys(Payload& payload) {
    const unsigned length = payload.get_data_length();
    if (length > 256 || (length & (length - 1)) != 0) complaints.emplace_back("a bad length");
    if (payload.get_address() % length != 0) complaints.emplace_back("not aligned");
    if (payload.get_extension<Mark>() != nullptr) complaints.emplace_back("not reset");
    payload.set_auto_extension(new Mark);
  }

  void serve(Payload& payload, bool late) {
    tlm::tlm_phase phase = tlm::END_REQ;
    sc_core::sc_time delay;
    wait(ns(kAcceptNs));
    if (manner_ != Manner::kSkipsEndRequest) port->nb_transport_bw(payload, phase, delay);
    wait(ns(late ? 2 * kLatencyNs : kLatencyNs));
    transport_dbg(payload);
    responding_.lock();
    --outstanding_;
    phase = tlm::BEGIN_RESP;
    const tlm::tlm_sync_enum status = port->nb_transport_bw(payload, phase, delay);
    if (manner_ == Manner::kLikeDramsys ? status != tlm::TLM_UPDATED : status == tlm::TLM_ACCEPTED)
      wait(response_ended_);
    responding_.unlock();
    wait(ns(kAcceptNs));  // a target may keep its reference beyond the transaction
    payload.release();
  }

  Manner manner_;
  int outstanding_ = 0;
  sc_core::sc_mutex responding_;
  sc_core::sc_event response_ended_;
};

}  // namespace vp_npu::test::transport

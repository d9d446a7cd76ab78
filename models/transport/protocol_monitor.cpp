#include "models/transport/protocol_monitor.hpp"

#include <fmt/core.h>
#include <tuple>

namespace vp_npu {
namespace {

using sc_core::sc_time;
using sc_core::sc_time_stamp;
using Rule = ProtocolRule;

// Any other phase is an ignorable extension.
bool is_base_phase(const tlm::tlm_phase& phase) {
  return phase <= tlm::END_RESP;
}

}  // namespace

ProtocolMonitor::Attributes::Attributes(const Payload& payload)
    : command(payload.get_command()),
      data(payload.get_data_ptr()),
      length(payload.get_data_length()),
      streaming_width(payload.get_streaming_width()),
      byte_enables(payload.get_byte_enable_ptr()),
      byte_enable_length(payload.get_byte_enable_length()) {
  if (payload.is_write() && data != nullptr) written.assign(data, data + length);
}

bool ProtocolMonitor::Attributes::operator==(const Attributes& other) const {
  const auto tied = [](const Attributes& each) {
    return std::tie(each.command, each.data, each.length, each.streaming_width, each.byte_enables,
                    each.byte_enable_length, each.written);
  };
  return tied(*this) == tied(other);
}

ProtocolMonitor::ProtocolMonitor(const sc_core::sc_module_name& name) : sc_module(name) {
  from_initiator.bind(*this);
  to_target.bind(*this);
}

void ProtocolMonitor::b_transport(Payload& payload, sc_time& delay) {
  require(sc_core::sc_get_current_process_handle().proc_kind() != sc_core::SC_METHOD_PROC_,
          Rule::kBlocking, payload, "b_transport was called from a method process");
  begin(payload, tlm::UNINITIALIZED_PHASE, delay);
  to_target->b_transport(payload, delay);
  complete(Path::kBackward, payload, delay);
}

tlm::tlm_sync_enum ProtocolMonitor::nb_transport_fw(Payload& payload, tlm::tlm_phase& phase,
                                                    sc_time& delay) {
  return pass(Path::kForward, payload, phase, delay);
}

tlm::tlm_sync_enum ProtocolMonitor::nb_transport_bw(Payload& payload, tlm::tlm_phase& phase,
                                                    sc_time& delay) {
  return pass(Path::kBackward, payload, phase, delay);
}

tlm::tlm_sync_enum ProtocolMonitor::pass(Path path, Payload& payload, tlm::tlm_phase& phase,
                                         sc_time& delay) {
  const tlm::tlm_phase sent = phase;
  const sc_time sent_delay = delay;
  const sc_dt::uint64 delta = sc_core::sc_delta_count();
  // Keeps the payload as it is for the checks after the call.
  const bool managed = payload.has_mm() && payload.get_ref_count() > 0;
  require(managed, Rule::kMemoryManager, payload,
          "nb_transport needs a payload with a memory manager and a reference");
  if (managed) payload.acquire();
  if (is_base_phase(sent)) advance(path, payload, sent, delay);

  const tlm::tlm_sync_enum status = path == Path::kForward
                                        ? to_target->nb_transport_fw(payload, phase, delay)
                                        : from_initiator->nb_transport_bw(payload, phase, delay);

  require(delta == sc_core::sc_delta_count(), Rule::kBlocking, payload, "nb_transport waited");
  const Path back = path == Path::kForward ? Path::kBackward : Path::kForward;
  if (status == tlm::TLM_ACCEPTED) {
    require(phase == sent && delay == sent_delay, Rule::kAcceptedChanges, payload,
            "TLM_ACCEPTED came back with another phase or delay");
  } else if (status == tlm::TLM_COMPLETED) {
    complete(back, payload, delay);
  } else if (is_base_phase(phase)) {
    advance(back, payload, phase, delay);
  }
  if (managed) payload.release();
  return status;
}

void ProtocolMonitor::begin(const Payload& payload, const tlm::tlm_phase& phase,
                            const sc_time& delay) {
  const auto attribute = [&](bool holds, const char* otherwise) {
    require(holds, Rule::kRequestAttributes, payload, otherwise);
  };
  if (payload.get_command() != tlm::TLM_IGNORE_COMMAND) {
    attribute(payload.get_data_ptr() != nullptr, "the data pointer is null");
    attribute(payload.get_data_length() > 0, "the data length is 0");
    attribute(payload.get_streaming_width() > 0, "the streaming width is 0");
    attribute(payload.get_byte_enable_ptr() == nullptr || payload.get_byte_enable_length() > 0,
              "the byte enables have length 0");
  }
  attribute(payload.get_response_status() == tlm::TLM_INCOMPLETE_RESPONSE,
            "the request's status is not TLM_INCOMPLETE_RESPONSE");
  attribute(!payload.is_dmi_allowed(), "the request has the DMI hint set");
  require(open_.count(&payload) == 0, Rule::kPayloadInUse, payload,
          "the payload was sent again before its transaction ended");
  open_.insert_or_assign(&payload,
                         Transaction{Attributes(payload), phase, sc_time_stamp() + delay});
  ++transactions_;
}

void ProtocolMonitor::advance(Path path, const Payload& payload, const tlm::tlm_phase& phase,
                              const sc_time& delay) {
  if (phase == tlm::BEGIN_REQ && path == Path::kForward) {
    require(requesting_ == nullptr, Rule::kRequestExclusion, payload,
            "BEGIN_REQ came before the last request had ended");
    requesting_ = &payload;
    return begin(payload, phase, delay);
  }
  const auto found = open_.find(&payload);
  const tlm::tlm_phase last = found == open_.end() ? tlm::tlm_phase() : found->second.phase;
  const bool follows =
      path == Path::kForward
          ? phase == tlm::END_RESP && last == tlm::BEGIN_RESP
          : (phase == tlm::END_REQ && last == tlm::BEGIN_REQ) ||
                (phase == tlm::BEGIN_RESP && (last == tlm::BEGIN_REQ || last == tlm::END_REQ));
  if (!follows) {
    const std::string text =
        fmt::format("the {} sent {} after {}", path == Path::kForward ? "initiator" : "target",
                    phase.get_name(), found == open_.end() ? "no request" : last.get_name());
    return require(false, Rule::kPhaseOrder, payload, text.c_str());
  }
  found->second.phase = phase;
  check_progress(found->second, payload, delay);
  if (requesting_ == &payload) requesting_ = nullptr;
  if (phase == tlm::BEGIN_RESP) {
    require(responding_ == nullptr, Rule::kResponseExclusion, payload,
            "BEGIN_RESP came before the last response had ended");
    responding_ = &payload;
    check_response(payload);
  }
  if (phase == tlm::END_RESP) end(payload);
}

void ProtocolMonitor::complete(Path path, const Payload& payload, const sc_time& delay) {
  const auto found = open_.find(&payload);
  if (found == open_.end()) return;  // END_RESP has ended it
  check_progress(found->second, payload, delay);
  if (path == Path::kBackward) {
    check_response(payload);
  } else {
    require(found->second.phase == tlm::BEGIN_RESP, Rule::kPhaseOrder, payload,
            "the initiator completed the transaction before its response");
  }
  end(payload);
}

void ProtocolMonitor::check_progress(Transaction& transaction, const Payload& payload,
                                     const sc_time& delay) {
  require(transaction.attributes == Attributes(payload), Rule::kPayloadChanged, payload,
          "the command, a length, a pointer or the written data changed on the way");
  require(sc_time_stamp() + delay >= transaction.time, Rule::kTimeOrder, payload,
          "the transaction's annotated time went back");
  transaction.time = sc_time_stamp() + delay;
}

void ProtocolMonitor::check_response(const Payload& payload) {
  require(payload.get_response_status() != tlm::TLM_INCOMPLETE_RESPONSE, Rule::kResponseStatus,
          payload, "the target set no response status");
}

void ProtocolMonitor::end(const Payload& payload) {
  open_.erase(&payload);
  if (requesting_ == &payload) requesting_ = nullptr;
  if (responding_ == &payload) responding_ = nullptr;
}

unsigned ProtocolMonitor::transport_dbg(Payload& payload) {
  const unsigned asked = payload.get_data_length();
  const sc_dt::uint64 delta = sc_core::sc_delta_count();
  const unsigned count = to_target->transport_dbg(payload);
  require(delta == sc_core::sc_delta_count(), Rule::kBlocking, payload, "transport_dbg waited");
  require(count <= asked, Rule::kDebugCount, payload,
          "transport_dbg reported more bytes than were asked for");
  return count;
}

bool ProtocolMonitor::get_direct_mem_ptr(Payload& payload, tlm::tlm_dmi& dmi) {
  const sc_dt::uint64 address = payload.get_address();
  const sc_dt::uint64 delta = sc_core::sc_delta_count();
  const bool granted = to_target->get_direct_mem_ptr(payload, dmi);
  require(delta == sc_core::sc_delta_count(), Rule::kBlocking, payload,
          "get_direct_mem_ptr waited");
  require(!granted || (dmi.get_dmi_ptr() != nullptr && dmi.get_start_address() <= address &&
                       address <= dmi.get_end_address() &&
                       (payload.is_write() ? dmi.is_write_allowed() : dmi.is_read_allowed())),
          Rule::kDmiGrant, payload, "a DMI grant lacks the pointer, the address or the access");
  return granted;
}

void ProtocolMonitor::invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last) {
  from_initiator->invalidate_direct_mem_ptr(first, last);
}

void ProtocolMonitor::require(bool holds, Rule rule, const Payload& payload,
                              const char* otherwise) {
  if (holds || violations_.size() == kMostViolations) return;
  violations_.push_back(
      {rule, fmt::format("{} at {}, address {:#x}: {}", name(), sc_time_stamp().to_string(),
                         payload.get_address(), otherwise)});
  SC_REPORT_WARNING("vp_npu/protocol", violations_.back().text.c_str());
}

}  // namespace vp_npu

// Sits between an initiator and a target, passes everything on unchanged, and checks both against
// the TLM-2.0 base protocol.
#pragma once

#include <cstdint>
#include <string>
#include <systemc>
#include <tlm>
#include <unordered_map>
#include <vector>

namespace vp_npu {

enum class ProtocolRule : std::uint8_t {
  kRequestAttributes,
  kMemoryManager,
  kPayloadInUse,
  kPayloadChanged,
  kResponseStatus,
  kPhaseOrder,
  kRequestExclusion,
  kResponseExclusion,
  kAcceptedChanges,
  kTimeOrder,
  kBlocking,
  kDebugCount,
  kDmiGrant
};

struct ProtocolViolation {
  ProtocolRule rule;
  std::string text;
};

class ProtocolMonitor : public sc_core::sc_module,
                        private tlm::tlm_fw_transport_if<>,
                        private tlm::tlm_bw_transport_if<> {
 public:
  static constexpr std::size_t kMostViolations = 100;

  tlm::tlm_target_socket<> from_initiator{"from_initiator"};
  tlm::tlm_initiator_socket<> to_target{"to_target"};

  explicit ProtocolMonitor(const sc_core::sc_module_name& name);

  // The first ones. Each is also a SystemC warning of the type "vp_npu/protocol".
  const std::vector<ProtocolViolation>& violations() const { return violations_; }
  std::int64_t transactions() const { return transactions_; }
  // Begun and not ended. When the simulation has run out of events, these are lost.
  std::size_t open_transactions() const { return open_.size(); }

 private:
  using Payload = tlm::tlm_generic_payload;

  enum class Path : std::uint8_t { kForward, kBackward };

  // What only the initiator may set, and only before the transaction.
  struct Attributes {
    explicit Attributes(const Payload& payload);
    bool operator==(const Attributes& other) const;

    tlm::tlm_command command;
    const unsigned char* data;
    unsigned length;
    unsigned streaming_width;
    const unsigned char* byte_enables;
    unsigned byte_enable_length;
    std::vector<unsigned char> written;
  };

  struct Transaction {
    Attributes attributes;
    tlm::tlm_phase phase;  // uninitialised in b_transport
    sc_core::sc_time time;
  };

  void b_transport(Payload& payload, sc_core::sc_time& delay) override;
  tlm::tlm_sync_enum nb_transport_fw(Payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;
  tlm::tlm_sync_enum nb_transport_bw(Payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;
  unsigned transport_dbg(Payload& payload) override;
  bool get_direct_mem_ptr(Payload& payload, tlm::tlm_dmi& dmi) override;
  void invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last) override;

  tlm::tlm_sync_enum pass(Path path, Payload& payload, tlm::tlm_phase& phase,
                          sc_core::sc_time& delay);
  void begin(const Payload& payload, const tlm::tlm_phase& phase, const sc_core::sc_time& delay);
  void advance(Path path, const Payload& payload, const tlm::tlm_phase& phase,
               const sc_core::sc_time& delay);
  void complete(Path path, const Payload& payload, const sc_core::sc_time& delay);
  void check_progress(Transaction& transaction, const Payload& payload,
                      const sc_core::sc_time& delay);
  void check_response(const Payload& payload);
  void end(const Payload& payload);
  void require(bool holds, ProtocolRule rule, const Payload& payload, const char* otherwise);

  std::unordered_map<const Payload*, Transaction> open_;
  const Payload* requesting_ = nullptr;
  const Payload* responding_ = nullptr;
  std::int64_t transactions_ = 0;
  std::vector<ProtocolViolation> violations_;
};

}  // namespace vp_npu

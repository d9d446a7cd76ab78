// Each planted violation is found, as that rule and no other.
#include <deque>
#include <set>
#include <tlm_utils/simple_target_socket.h>

#include "tests/unit/transport/port_rig.hpp"

namespace vp_npu::test::transport {
namespace {

using sc_core::sc_time;
using Payload = tlm::tlm_generic_payload;
using Rule = ProtocolRule;

// An initiator and a target that do as a test says. Left alone, they keep the protocol.
class Puppets : public sc_core::sc_module, private tlm::tlm_mm_interface {
 public:
  tlm_utils::simple_initiator_socket<Puppets> initiator{"initiator"};
  tlm_utils::simple_target_socket<Puppets> target{"target"};
  ProtocolMonitor monitor{"monitor"};
  Bytes data{1, 2, 3, 4};
  Payload first, second;

  // What the callee does in the next calls.
  std::function<void(Payload&, sc_time&)> act = [](Payload&, sc_time&) {};
  tlm::tlm_sync_enum answer = tlm::TLM_ACCEPTED;
  tlm::tlm_phase answered_phase;  // unchanged if uninitialised
  bool sets_status = true;

  explicit Puppets(const sc_core::sc_module_name& name = sc_core::sc_gen_unique_name("puppets"))
      : sc_module(name) {
    initiator.register_nb_transport_bw(this, &Puppets::nb_transport);
    target.register_nb_transport_fw(this, &Puppets::nb_transport);
    target.register_b_transport(this, &Puppets::b_transport);
    target.register_transport_dbg(this, &Puppets::overlong_debug);
    target.register_get_direct_mem_ptr(this, &Puppets::null_grant);
    initiator.bind(monitor.from_initiator);
    monitor.to_target.bind(target);
    for (Payload* payload : {&first, &second}) {
      payload->set_mm(this);
      payload->acquire();
      payload->set_write();
      payload->set_data_ptr(data.data());
      payload->set_data_length(4);
      payload->set_streaming_width(4);
    }
  }

  void block(double delay_ns = 0) {
    sc_time delay(delay_ns, sc_core::SC_NS);
    initiator->b_transport(first, delay);
  }
  void forward(Payload& payload, tlm::tlm_phase phase, double delay_ns = 0) {
    sc_time delay(delay_ns, sc_core::SC_NS);
    initiator->nb_transport_fw(payload, phase, delay);
  }
  void backward(Payload& payload, tlm::tlm_phase phase) {
    if (phase == tlm::BEGIN_RESP && sets_status) payload.set_response_status(tlm::TLM_OK_RESPONSE);
    sc_time delay;
    target->nb_transport_bw(payload, phase, delay);
  }
  void request(Payload& payload) {
    forward(payload, tlm::BEGIN_REQ);
    backward(payload, tlm::END_REQ);
  }

 private:
  void free(Payload* /*payload*/) override {}
  // NOLINTBEGIN(readability-make-member-function-const): sockets take no const callbacks
  void b_transport(Payload& payload, sc_time& delay) {
    act(payload, delay);
    if (sets_status) payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }
  tlm::tlm_sync_enum nb_transport(Payload& payload, tlm::tlm_phase& phase, sc_time& delay) {
    act(payload, delay);
    if (answered_phase != tlm::UNINITIALIZED_PHASE) phase = answered_phase;
    return answer;
  }
  // NOLINTEND(readability-make-member-function-const)
  unsigned overlong_debug(Payload& payload) { return payload.get_data_length() + 1; }
  bool null_grant(Payload& /*payload*/, tlm::tlm_dmi& dmi) {
    dmi.allow_read_write();
    return true;
  }
};

struct Plant {
  Rule rule;
  void (*play)(Puppets&);
};

// clang-format off
const std::vector<Plant>& plants() {
  static const std::vector<Plant> all{
    {Rule::kRequestAttributes, [](Puppets& p) { p.first.set_data_ptr(nullptr); p.block(); }},
    {Rule::kRequestAttributes, [](Puppets& p) { p.first.set_data_length(0); p.block(); }},
    {Rule::kRequestAttributes, [](Puppets& p) { p.first.set_streaming_width(0); p.block(); }},
    {Rule::kRequestAttributes, [](Puppets& p) { p.first.set_byte_enable_ptr(p.data.data()); p.block(); }},
    {Rule::kRequestAttributes, [](Puppets& p) { p.first.set_dmi_allowed(true); p.request(p.first); }},
    {Rule::kRequestAttributes, [](Puppets& p) { p.block(); p.block(); }},
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it takes the memory manager's free for C's
    {Rule::kMemoryManager, [](Puppets& p) { p.first.release(); p.request(p.first); }},
    {Rule::kMemoryManager, [](Puppets& p) { p.first.set_mm(nullptr); p.request(p.first); }},
    {Rule::kPayloadInUse, [](Puppets& p) { p.request(p.first); p.request(p.first); }},
    {Rule::kPayloadInUse, [](Puppets& p) { p.request(p.first); p.block(); }},
    {Rule::kPayloadChanged, [](Puppets& p) {
       p.act = [](Payload& payload, sc_time&) { payload.set_data_length(2); }; p.block(); }},
    {Rule::kPayloadChanged, [](Puppets& p) {
       p.request(p.first); p.data[3] = 0; p.backward(p.first, tlm::BEGIN_RESP); }},
    {Rule::kResponseStatus, [](Puppets& p) { p.sets_status = false; p.block(); }},
    {Rule::kResponseStatus, [](Puppets& p) {
       p.answer = tlm::TLM_COMPLETED; p.forward(p.first, tlm::BEGIN_REQ); }},
    {Rule::kResponseStatus, [](Puppets& p) {
       p.sets_status = false; p.request(p.first); p.backward(p.first, tlm::BEGIN_RESP); }},
    {Rule::kPhaseOrder, [](Puppets& p) { p.backward(p.first, tlm::BEGIN_RESP); }},
    {Rule::kPhaseOrder, [](Puppets& p) { p.request(p.first); p.forward(p.first, tlm::END_RESP); }},
    {Rule::kPhaseOrder, [](Puppets& p) { p.request(p.first); p.backward(p.first, tlm::END_REQ); }},
    {Rule::kPhaseOrder, [](Puppets& p) { p.request(p.first); p.forward(p.first, tlm::BEGIN_RESP); }},
    {Rule::kPhaseOrder, [](Puppets& p) {
       p.answer = tlm::TLM_UPDATED; p.forward(p.first, tlm::BEGIN_REQ); }},
    {Rule::kPhaseOrder, [](Puppets& p) {
       p.forward(p.first, tlm::BEGIN_REQ); p.answer = tlm::TLM_COMPLETED;
       p.backward(p.first, tlm::END_REQ); }},
    {Rule::kRequestExclusion, [](Puppets& p) { p.forward(p.first, tlm::BEGIN_REQ); p.request(p.second); }},
    {Rule::kResponseExclusion, [](Puppets& p) {
       p.request(p.first); p.request(p.second);
       p.backward(p.first, tlm::BEGIN_RESP); p.backward(p.second, tlm::BEGIN_RESP); }},
    {Rule::kAcceptedChanges, [](Puppets& p) {
       p.answered_phase = tlm::END_REQ; p.forward(p.first, tlm::BEGIN_REQ); }},
    {Rule::kTimeOrder, [](Puppets& p) {
       p.act = [](Payload&, sc_time& delay) { delay = sc_core::SC_ZERO_TIME; }; p.block(5); }},
    {Rule::kTimeOrder, [](Puppets& p) {
       p.forward(p.first, tlm::BEGIN_REQ, 5); p.backward(p.first, tlm::END_REQ); }},
    {Rule::kBlocking, [](Puppets& p) {
       p.act = [](Payload&, sc_time& delay) { sc_core::wait(delay); };
       p.forward(p.first, tlm::BEGIN_REQ); }},
    {Rule::kBlocking, [](Puppets& p) {
       sc_core::sc_spawn_options method; method.spawn_method();
       sc_core::sc_spawn([&p] { p.block(); }, nullptr, &method); }},
    {Rule::kDebugCount, [](Puppets& p) { p.initiator->transport_dbg(p.first); }},
    {Rule::kDmiGrant, [](Puppets& p) { tlm::tlm_dmi dmi; p.initiator->get_direct_mem_ptr(p.first, dmi); }},
  };
  return all;
}
// clang-format on

TEST_CASE("The protocol monitor finds each planted violation", "[transport]") {
  sc_core::sc_report_handler::set_actions("vp_npu/protocol", sc_core::SC_DO_NOTHING);
  std::deque<Puppets> stages(plants().size());
  std::vector<std::function<void()>> bodies;
  for (std::size_t index = 0; index < stages.size(); ++index)
    bodies.emplace_back([&, index] { plants()[index].play(stages[index]); });
  run(bodies);

  std::set<Rule> planted;
  for (std::size_t index = 0; index < stages.size(); ++index) {
    std::set<Rule> found;
    for (const ProtocolViolation& violation : stages[index].monitor.violations())
      found.insert(violation.rule);
    CAPTURE(index);
    CHECK(found == std::set<Rule>{plants()[index].rule});
    planted.insert(plants()[index].rule);
  }
  CHECK(planted.size() == static_cast<std::size_t>(Rule::kDmiGrant) + 1);
}

TEST_CASE("The protocol monitor passes overlapping transactions, and counts lost ones",
          "[transport]") {
  Puppets puppets;
  run({[&] {
    puppets.request(puppets.first);
    puppets.forward(puppets.second, tlm::BEGIN_REQ);
    puppets.backward(puppets.second, tlm::BEGIN_RESP);
    puppets.forward(puppets.second, tlm::END_RESP);
  }});
  CHECK(puppets.monitor.violations().empty());
  CHECK(puppets.monitor.transactions() == 2);
  CHECK(puppets.monitor.open_transactions() == 1);
}

}  // namespace
}  // namespace vp_npu::test::transport

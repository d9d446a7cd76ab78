// Accellera's example initiators against our DRAM, system bus and registers.
#include <at_initiator_annotated.h>
#include <at_initiator_explicit.h>
#include <deque>
#include <lt_dmi_initiator.h>
#include <lt_initiator.h>
#include <lt_td_initiator.h>
#include <select_initiator.h>
#include <traffic_generator.h>

#include "firmware/little_endian.h"
#include "firmware/registers.h"
#include "models/npu/npu.hpp"
#include "platform/soc/system_bus.hpp"
#include "tests/accellera/reporting.hpp"
#include "tests/unit/transport/port_rig.hpp"

namespace vp_npu::test::transport {
namespace {

using Payload = tlm::tlm_generic_payload;
using sc_core::sc_gen_unique_name;

enum class Kind : std::uint8_t { kLt, kDecoupled, kDmi, kSelect, kAnnotated, kExplicit };
constexpr std::array kKinds{Kind::kLt,     Kind::kDecoupled, Kind::kDmi,
                            Kind::kSelect, Kind::kAnnotated, Kind::kExplicit};

// One of the initiators, which sends what it finds in `requests`, under a monitor.
struct Initiator {
  Initiator(Kind kind, tlm::tlm_base_target_socket_b<>& target) {
    const sc_core::sc_time end_response(7, sc_core::SC_NS);
    if (kind == Kind::kLt) build<lt_initiator>();
    if (kind == Kind::kDecoupled) build<lt_td_initiator>();
    if (kind == Kind::kDmi) build<lt_dmi_initiator>();
    if (kind == Kind::kSelect) build<select_initiator>(end_response);
    if (kind == Kind::kAnnotated) build<at_initiator_annotated>(end_response);
    if (kind == Kind::kExplicit) build<at_initiator_explicit>(end_response);
    monitor.to_target.bind(target);
  }

  template <class Module, class... More>
  void build(const More&... more) {
    auto built = std::make_unique<Module>(sc_gen_unique_name("initiator"), 1, more...);
    built->request_in_port(requests);
    built->response_out_port(responses);
    built->initiator_socket.bind(monitor.from_initiator);
    module = std::move(built);
  }

  sc_core::sc_fifo<Payload*> requests, responses;
  ProtocolMonitor monitor{sc_gen_unique_name("monitor")};
  std::unique_ptr<sc_core::sc_module> module;
};

// Their generator writes and reads back 16 words at each of two addresses; a wrong one is fatal.
struct MemoryTest {
  static constexpr int kTransactions = 64;

  MemoryTest(Kind kind, tlm::tlm_base_target_socket_b<>& target, Address base)
      : initiator(kind, target),
        generator(sc_gen_unique_name("generator"), 1, base, base + kMiB, 4) {
    generator.request_out_port(initiator.requests);
    generator.response_in_port(initiator.responses);
  }

  Initiator initiator;
  traffic_generator generator;
};

TEST_CASE("Accellera's initiators test each DRAM model", "[accellera]") {
  std::deque<OurDram> drams;
  std::deque<MemoryTest> tests;
  for (const Kind kind : kKinds) {
    tests.emplace_back(kind, drams.emplace_back("banked").module->port, 0);
    const Settings shallow{{"queue_depth", std::int64_t{2}}};
    tests.emplace_back(kind, drams.emplace_back("fixed", shallow).module->port, 0);
  }
  OurDram granting("fixed", {{"dmi", true}});
  const MemoryTest by_dmi(Kind::kDmi, granting.module->port, 0);
  simulate_without_reports();
  for (const MemoryTest& test : tests) {
    check_clean(test.initiator.monitor);
    CHECK(test.initiator.monitor.transactions() == MemoryTest::kTransactions);
  }
  check_clean(by_dmi.initiator.monitor);
  CHECK(by_dmi.initiator.monitor.transactions() == 2);  // one for each page
}

TEST_CASE("Accellera's initiators share the DRAM through the system bus", "[accellera]") {
  OurDram dram, unused;
  SystemBus bus("bus");
  ProtocolMonitor monitor("monitor");
  bus.registers.bind(unused.module->port);
  bus.dram.bind(monitor.from_initiator);
  monitor.to_target.bind(dram.module->port);
  std::deque<MemoryTest> tests;
  for (const Kind kind : kKinds) {
    for (SystemBus::Initiators* socket : {&bus.host, &bus.npu})
      tests.emplace_back(kind, *socket, kDramBase + tests.size() * 4 * kKiB);
  }
  simulate_without_reports();
  for (const MemoryTest& test : tests) check_clean(test.initiator.monitor);
  check_clean(monitor);
  CHECK(monitor.transactions() == static_cast<int>(tests.size()) * MemoryTest::kTransactions);
}

struct RegisterTest : tlm::tlm_mm_interface {
  explicit RegisterTest(Kind kind) : initiator(kind, npu.regs) {
    npu.mem.bind(dram.module->port);
    npu.irq.bind(irq);
    sc_core::sc_spawn([this] {
      access(tlm::TLM_READ_COMMAND, VP_NPU_REG_ID, 0);
      access(tlm::TLM_WRITE_COMMAND, VP_NPU_REG_STREAM_ADDR, 0x12345600);
      access(tlm::TLM_READ_COMMAND, VP_NPU_REG_STREAM_ADDR, 0);
      for (std::size_t count = 0; count < payloads.size(); ++count)
        served += initiator.responses.read()->is_response_ok() ? 1 : 0;
    });
  }

  void access(tlm::tlm_command command, Address offset, std::uint32_t value) {
    std::uint8_t* word = words.at(payloads.size()).data();
    vp_npu_write32(word, value);
    Payload& payload = payloads.emplace_back(this);
    payload.acquire();
    payload.set_command(command);
    payload.set_address(offset);
    payload.set_data_ptr(word);
    payload.set_data_length(4);
    payload.set_streaming_width(4);
    initiator.requests.write(&payload);
  }
  void free(Payload* /*payload*/) override {}

  OurDram dram;
  Npu npu{sc_gen_unique_name("npu"), hardware_with("lt"), builtin_models()};
  sc_core::sc_signal<bool> irq;
  Initiator initiator;
  std::deque<Payload> payloads;
  std::array<std::array<std::uint8_t, 4>, 3> words{};
  int served = 0;
};

TEST_CASE("Accellera's initiators read and write the registers", "[accellera]") {
  std::deque<RegisterTest> tests(kKinds.begin(), kKinds.end());
  simulate_without_reports();
  for (const RegisterTest& test : tests) {
    check_clean(test.initiator.monitor);
    CHECK(test.served == 3);
    CHECK(vp_npu_read32(test.words[0].data()) == VP_NPU_ID_VALUE);
    CHECK(vp_npu_read32(test.words[2].data()) == 0x12345600);
  }
}

}  // namespace
}  // namespace vp_npu::test::transport

// Our DRAM and system bus on all transports, bus width adapters, and background traffic.
#include <deque>
#include <numeric>

#include "models/transport/bus_width_adapter.hpp"
#include "models/transport/traffic_generator.hpp"
#include "platform/soc/system_bus.hpp"
#include "tests/unit/transport/mock_memory.hpp"
#include "tests/unit/transport/port_rig.hpp"

namespace vp_npu::test::transport {
namespace {

constexpr double kPeakGbps = 4 * 2 * 4.266;

void check_round_trip(PortRig& rig, Address address, std::uint8_t first) {
  Bytes written(70001);
  std::iota(written.begin(), written.end(), first);
  Bytes read(written.size());
  const Region region{address, {70001}};
  CHECK(rig.move(Direction::kWrite, region, written.data()) == tlm::TLM_OK_RESPONSE);
  CHECK(rig.move(Direction::kRead, region, read.data()) == tlm::TLM_OK_RESPONSE);
  CHECK((read == written));
}

// The system bus, with a monitor in front of the DRAM and a mock for the registers.
struct Platform {
  explicit Platform(const std::string& model, const Settings& settings = {})
      : dram(model, settings) {
    bus.registers.bind(registers.port);
    bus.dram.bind(monitor.from_initiator);
    monitor.to_target.bind(dram.module->port);
  }

  OurDram dram;
  MockMemory registers;
  SystemBus bus{sc_core::sc_gen_unique_name("bus")};
  ProtocolMonitor monitor{sc_core::sc_gen_unique_name("monitor")};
};

TEST_CASE("The system bus carries all transports at once, to each DRAM model", "[transport]") {
  std::deque<Platform> platforms;
  platforms.emplace_back("banked");
  platforms.emplace_back("fixed", Settings{{"queue_depth", std::int64_t{3}}});
  std::deque<PortRig> rigs;
  std::vector<std::function<void()>> bodies;
  for (Platform& platform : platforms) {
    for (const char* transport : {"tile", "lt", "at", "at"}) {
      PortRig& rig = rigs.emplace_back(hardware_with(transport), platform.bus.npu);
      bodies.emplace_back([&rig, index = rigs.size()] {
        check_round_trip(rig, kDramBase + index * 100001, index);
        CHECK(rig.move(Direction::kRead, {kRegisterBase, {4}}) == tlm::TLM_ADDRESS_ERROR_RESPONSE);
      });
    }
    PortRig& host = rigs.emplace_back(hardware_with("at"), platform.bus.host);
    bodies.emplace_back([&host] { check_round_trip(host, kDramBase + kGiB, 77); });
    bodies.emplace_back([&host] { host.read_ns(kRegisterBase, 4096); });
  }
  run(bodies);
  for (const PortRig& rig : rigs) check_clean(rig.monitor);
  for (const Platform& platform : platforms) {
    check_clean(platform.monitor);
    CHECK(platform.registers.requests.back().address == 4096 - 256);
  }
}

TEST_CASE("On at the DRAM reaches its bandwidth, unless its queue holds requests back",
          "[transport]") {
  OurDram banked;
  OurDram shallow("fixed", {{"queue_depth", std::int64_t{1}}});
  PortRig streaming(hardware_with("at"), banked.module->port);
  PortRig held_back(hardware_with("at"), shallow.module->port);
  run({[&] { CHECK(kMiB / streaming.read_ns(0, kMiB) == Approx(0.917 * kPeakGbps).epsilon(0.01)); },
       [&] {
         CHECK(held_back.read_ns(0, 25600) == Approx(100 * (40 + 256 / kPeakGbps)).epsilon(0.001));
       }});
  check_clean(streaming.monitor);
  check_clean(held_back.monitor);
}

TEST_CASE("Only the fixed DRAM grants DMI, on request, and it withdraws unwritten pages",
          "[transport]") {
  Platform granting("fixed", {{"dmi", true}});
  PortRig reader(hardware_with("lt"), granting.bus.npu);
  PortRig writer(hardware_with("at"), granting.bus.host);
  OurDram banked;
  OurDram fixed("fixed");
  PortRig on_banked(hardware_with("lt"), banked.module->port);
  PortRig on_fixed(hardware_with("lt"), fixed.module->port);
  run({[&] {
    for (PortRig* rig : {&on_banked, &on_fixed}) {
      check_round_trip(*rig, 0, 1);
      CHECK(rig->probe.counter("memory.dmi_bytes") == 0);
      tlm::tlm_generic_payload request;
      tlm::tlm_dmi dmi;
      CHECK_FALSE(rig->outside->get_direct_mem_ptr(request, dmi));
    }

    const Region word{kDramBase + 70000, {4}};
    Bytes read(4, 9);
    reader.move(Direction::kRead, word, read.data());
    reader.move(Direction::kRead, word, read.data());
    CHECK(reader.probe.counter("memory.dmi_bytes") == 4);
    CHECK(read == Bytes(4));
    Bytes written{1, 2, 3, 4};
    writer.move(Direction::kWrite, word, written.data());
    reader.move(Direction::kRead, word, read.data());
    CHECK(read == written);

    check_round_trip(reader, kDramBase + kMiB, 5);
    CHECK(reader.probe.counter("memory.dmi_bytes") > 120000);
    reader.move(Direction::kRead, {kDramBase + kGiB, {4}}, read.data());
    reader.move(Direction::kRead, {kDramBase + kGiB, {4}}, read.data());
    CHECK(read == Bytes(4));
  }});
  check_clean(reader.monitor);
  check_clean(granting.monitor);
}

TEST_CASE("Width adapters pass every transport, DMI and its invalidation", "[transport]") {
  struct Chain {
    explicit Chain(const char* transport) : rig(hardware_with(transport), widen.from_initiator) {
      widen.to_target.bind(narrow.from_initiator);
      narrow.to_target.bind(dram.module->port);
    }
    OurDram dram{"fixed", {{"dmi", true}}};
    ToWideBus<256> widen{sc_core::sc_gen_unique_name("widen")};
    FromWideBus<256> narrow{sc_core::sc_gen_unique_name("narrow")};
    PortRig rig;
  };
  std::deque<Chain> chains;
  for (const char* transport : {"tile", "lt", "at"}) chains.emplace_back(transport);
  run({[&] {
    for (Chain& chain : chains) {
      chain.rig.read_ns(0, 70001);
      check_round_trip(chain.rig, 0, 1);
      check_clean(chain.rig.monitor);
    }
  }});
  CHECK(chains[1].rig.probe.counter("memory.dmi_bytes") > 0);
}

TEST_CASE("Background traffic keeps its rate, share and range, and lets the simulation end",
          "[transport]") {
  MockMemory memory;
  Probe probe;
  const Clock clock(1000);
  TrafficGenerator generator("generator", {2, 1024, 0.25, 4096, 8192}, hardware_with("at"), clock,
                             probe);
  generator.memory.bind(memory.port);
  const auto bytes = [&] {
    return probe.counter("traffic.read_bytes") + probe.counter("traffic.write_bytes");
  };

  // The second thread stands for a deadlock.
  sc_core::sc_event never;
  sc_core::sc_spawn([&] { sc_core::wait(never); });
  run({[] { sc_core::wait(100, sc_core::SC_US); }});
  CHECK(now_ns() < 101000);
  CHECK(bytes() == Approx(2 * 100000).epsilon(0.01));
  CHECK(probe.counter("traffic.write_bytes") == Approx(bytes() / 4).epsilon(0.02));
  CHECK(std::all_of(memory.requests.begin(), memory.requests.end(), [](const auto& request) {
    return request.address >= 4096 && request.address + request.bytes <= 4096 + 8192;
  }));

  generator.resume();
  run({[&] {
    sc_core::wait(50, sc_core::SC_US);
    generator.stop();
    sc_core::wait(50, sc_core::SC_US);
  }});
  CHECK(bytes() == Approx(2 * 150000).epsilon(0.01));
}

TEST_CASE("Background traffic that cannot keep its rate still lets the simulation end",
          "[transport]") {
  Platform platform("banked");
  PortRig host(hardware_with("at"), platform.bus.host);
  Probe probe;
  TrafficGenerator generator("generator", {1000, 4096, 0.5, kDramBase}, hardware_with("at"),
                             host.clock, probe);
  generator.memory.bind(platform.bus.npu);
  run({[&] { check_round_trip(host, kDramBase + kGiB, 1); }});
  CHECK(probe.counter("traffic.read_bytes") > 0);
  check_clean(platform.monitor);
}

}  // namespace
}  // namespace vp_npu::test::transport

// Tiles as bursts, against a memory that shares no code with ours.
#include <deque>
#include <random>

#include "models/common/plain_access.hpp"
#include "tests/unit/transport/mock_memory.hpp"
#include "tests/unit/transport/port_rig.hpp"

namespace vp_npu::test::transport {
namespace {

constexpr auto kOk = tlm::TLM_OK_RESPONSE;
constexpr Direction kRead = Direction::kRead, kWrite = Direction::kWrite;

struct Bench {
  explicit Bench(const std::string& transport, const Settings& settings = {},
                 Manner manner = Manner::kFourPhases)
      : memory(manner), rig(hardware_with(transport, settings), memory.port) {}

  MockMemory memory;
  PortRig rig;
};

// Every transport and manner, each in a thread of its own.
void on_all_benches(const std::function<void(Bench&)>& body) {
  std::deque<Bench> benches;
  benches.emplace_back("lt");
  benches.emplace_back("lt", Settings{{"lt.burst_bytes", std::int64_t{100}}});
  for (const char* end_response : {"call", "return"}) {
    for (const Manner manner : {Manner::kCompletes, Manner::kReturnsResponse,
                                Manner::kSkipsEndRequest, Manner::kFourPhases})
      benches.emplace_back("at", Settings{{"at.end_response", std::string(end_response)}}, manner);
  }
  std::vector<std::function<void()>> bodies;
  bodies.reserve(benches.size());
  for (Bench& bench : benches) bodies.emplace_back([&] { body(bench); });
  run(bodies);
  for (const Bench& bench : benches) check_clean(bench.rig.monitor);
}

// Moves a random tile, and the same byte by byte in copies of both sides.
void check_random_tile(Bench& bench, std::mt19937& random) {
  const auto below = [&](std::int64_t limit) -> std::int64_t { return random() % limit; };
  const auto gap = [&] { return below(2) * below(70); };
  TileExtension tile;
  tile.direction = below(2) == 0 ? kRead : kWrite;
  Shape& shape = tile.shape = {1 + below(600), 1 + below(4), 0, 1 + below(3)};
  shape.row_pitch = shape.run_bytes + gap();
  shape.plane_pitch = shape.rows * shape.row_pitch + gap();
  tile.data_row_pitch = shape.run_bytes + gap();
  tile.data_plane_pitch = shape.rows * tile.data_row_pitch + gap();
  const std::vector<std::uint32_t> indices{4, 0, 4};
  if (tile.direction == kRead && below(3) == 0) tile.plane_indices = indices.data();
  const Address address = below(5000);

  Bytes local(shape.planes * tile.data_plane_pitch);
  for (std::uint8_t& byte : local) byte = random();
  Bytes expected_local = local;
  Bytes expected_memory = bench.memory.bytes;
  for (std::int64_t plane = 0; plane < shape.planes; ++plane) {
    const std::int64_t source = tile.plane_indices != nullptr ? indices[plane] : plane;
    for (std::int64_t row = 0; row < shape.rows; ++row) {
      std::uint8_t* far =
          &expected_memory[address + source * shape.plane_pitch + row * shape.row_pitch];
      std::uint8_t* near =
          &expected_local[plane * tile.data_plane_pitch + row * tile.data_row_pitch];
      const bool reads = tile.direction == kRead;
      std::copy_n(reads ? far : near, shape.run_bytes, reads ? near : far);
    }
  }
  tile.data = local.data();
  CHECK(bench.rig.send(address, tile) == kOk);
  CHECK((local == expected_local && bench.memory.bytes == expected_memory));
}

TEST_CASE("Bursts move exactly a tile's bytes, however the memory answers", "[transport]") {
  on_all_benches([](Bench& bench) {
    std::mt19937 random(1);
    for (int tile = 0; tile < 40; ++tile) check_random_tile(bench, random);
  });
}

TEST_CASE("A tile without data sends the same bursts, and writes zeros", "[transport]") {
  on_all_benches([](Bench& bench) {
    const Region region{3, {100, 7, 100, 2, 1000}};
    Bytes data(1400, 9);
    bench.rig.move(kWrite, region, data.data());
    const std::vector<MockMemory::Request> with_data = std::exchange(bench.memory.requests, {});
    CHECK(bench.rig.move(kWrite, region) == kOk);
    CHECK(std::equal(with_data.begin(), with_data.end(), bench.memory.requests.begin(),
                     bench.memory.requests.end(), [](const auto& one, const auto& other) {
                       return one.address == other.address && one.bytes == other.bytes;
                     }));
    CHECK((bench.memory.bytes == Bytes(bench.memory.bytes.size())));
    CHECK(bench.rig.move(kRead, region) == kOk);
  });
}

TEST_CASE("Plain and debug accesses cross the memory port", "[transport]") {
  on_all_benches([](Bench& bench) {
    Bytes written{1, 2, 3, 4, 5};
    Bytes read(5);
    CHECK(timed_access(*bench.rig.inside[0], kWrite, 254, written.data(), 5));
    const double before_ns = now_ns();
    CHECK(debug_access(*bench.rig.inside[0], kRead, 254, read.data(), 5));
    CHECK(now_ns() == before_ns);
    CHECK(read == written);
  });
}

TEST_CASE("A burst that fails ends its tile with that error", "[transport]") {
  on_all_benches([](Bench& bench) {
    CHECK(bench.rig.move(kRead, {kMiB - 512, {kGiB}}) == tlm::TLM_ADDRESS_ERROR_RESPONSE);
    CHECK(bench.memory.requests.size() < 100);
    CHECK(bench.rig.move(kRead, {64, {8, 2, -8}}) == tlm::TLM_ADDRESS_ERROR_RESPONSE);
    CHECK(bench.rig.move(kRead, {0, {512}}) == kOk);
  });
}

TEST_CASE("Cancelling ends the transfers in flight, and only those", "[transport]") {
  on_all_benches([](Bench& bench) {
    int cancelled = 0;
    for (int transfer = 0; transfer < 3; ++transfer) {
      sc_core::sc_spawn([&] {
        cancelled += bench.rig.move(kRead, {0, {kMiB}}) == tlm::TLM_GENERIC_ERROR_RESPONSE ? 1 : 0;
      });
    }
    sc_core::wait(555, sc_core::SC_NS);
    bench.rig.port.cancel();
    const std::size_t issued = bench.memory.requests.size();
    sc_core::wait(3 * MockMemory::kLatencyNs, sc_core::SC_NS);
    CHECK(cancelled == 3);
    CHECK(bench.memory.requests.size() == issued);
    CHECK(bench.rig.move(kRead, {0, {1000}}) == kOk);
  });
}

TEST_CASE("at sends the longest aligned bursts, and as many as it may", "[transport]") {
  Bench plain("at");
  Bench narrow("at", {{"at.burst_bytes", std::int64_t{64}}, {"at.outstanding", std::int64_t{5}}});
  run({[&] {
    plain.rig.read_ns(250, 6 + 512 + 97);
    std::vector<unsigned> lengths;
    for (const MockMemory::Request& request : plain.memory.requests)
      lengths.push_back(request.bytes);
    CHECK(lengths == std::vector<unsigned>{2, 4, 256, 256, 64, 32, 1});

    // Little's law: the bytes in flight, over the mean time that a burst takes.
    const double burst_ns = MockMemory::kAcceptNs + MockMemory::kLatencyNs * 4 / 3;
    CHECK(kMiB / plain.rig.read_ns(0, kMiB) == Approx(32 * 256 / burst_ns).epsilon(0.02));
    CHECK(64000 / narrow.rig.read_ns(0, 64000) == Approx(5 * 64 / burst_ns).epsilon(0.02));
  }});
  CHECK(plain.memory.most_outstanding == 32);
  CHECK(narrow.memory.most_outstanding == 5);
}

TEST_CASE("On at, a short transfer does not wait for a long one", "[transport]") {
  Bench bench("at");
  run({[&] { bench.rig.read_ns(0, kMiB); },
       [&] {
         sc_core::wait(1, sc_core::SC_US);
         CHECK(bench.rig.read_ns(0, 64) < 4 * MockMemory::kLatencyNs);
       }});
}

TEST_CASE("lt runs ahead by the global quantum, and leaves it as it is", "[transport]") {
  Bench bench("lt");
  tlm::tlm_global_quantum& quantum = tlm::tlm_global_quantum::instance();
  run({[&] {
    // 100 bursts of 100 ns, of which those in one quantum see the same kernel time.
    for (const auto& [quantum_ns, syncs] : {std::pair(0, 100), {1000, 10}, {1000000, 1}}) {
      quantum.set(sc_core::sc_time(quantum_ns, sc_core::SC_NS));
      std::vector<double>& times_ns = bench.memory.request_times_ns = {};
      CHECK(bench.rig.read_ns(0, 100 * 4096) == Approx(100 * MockMemory::kLatencyNs));
      CHECK(std::unique(times_ns.begin(), times_ns.end()) - times_ns.begin() == syncs);
      CHECK(quantum.get() == sc_core::sc_time(quantum_ns, sc_core::SC_NS));
    }
  }});
}

TEST_CASE("lt uses DMI at the port's bandwidth until it is invalidated", "[transport]") {
  Bench bench("lt");
  Bench refusing("lt", {{"lt.dmi", false}});
  bench.memory.grants_dmi = refusing.memory.grants_dmi = true;
  run({[&] {
    refusing.rig.read_ns(0, 8192);
    CHECK(refusing.memory.requests.size() == 2);

    std::mt19937 random(2);
    for (int tile = 0; tile < 20; ++tile) check_random_tile(bench, random);
    CHECK(bench.memory.requests.size() == 1);
    std::int64_t& dmi_bytes = bench.rig.probe.counter("memory.dmi_bytes") = 0;
    CHECK(bench.rig.read_ns(0, 64000) == Approx(64000 / 32));
    sc_core::sc_spawn([&] { bench.rig.read_ns(0, 64000); });
    CHECK(bench.rig.read_ns(0, 64000) == Approx(2 * 64000 / 32));
    CHECK(dmi_bytes == 3 * 64000);

    bench.memory.port->invalidate_direct_mem_ptr(kMiB, 2 * kMiB);
    bench.rig.read_ns(0, 8192);
    CHECK(bench.memory.requests.size() == 1);
    bench.memory.grants_dmi = false;
    bench.memory.port->invalidate_direct_mem_ptr(kMiB - 1, kMiB - 1);
    bench.rig.read_ns(0, 8192);
    CHECK(bench.memory.requests.size() == 3);
  }});
  check_clean(bench.rig.monitor);
}

}  // namespace
}  // namespace vp_npu::test::transport

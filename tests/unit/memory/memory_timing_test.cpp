// Times through the sockets, against what the devices' figures give on paper.
#include <array>
#include <deque>
#include <tuple>

#include "tests/support/catch.hpp"
#include "tests/unit/memory/memory_rig.hpp"

namespace vp_npu::test::memory {
namespace {

constexpr double kClockNs = 0.469;  // LPDDR4-4266
constexpr double kBurstNs = 16 / 4.266;
constexpr double kStreamingShare = 0.9163;  // what refresh leaves, in DRAMSys

Settings one_plain_channel(const std::string& device = "lpddr4-4266") {
  return {{"device", device}, {"channels", std::int64_t{1}}, {"bank_hash", false}};
}

// Each measurement gets a rig of its own; its result is there once the simulation has run.
class Measurements {
 public:
  template <class... Arguments>
  const double& add(const std::function<double(MemoryRig&)>& measure,
                    const Arguments&... rig_arguments) {
    MemoryRig& rig = rigs_.emplace_back(rig_arguments...);
    double& result = results_.emplace_back(-1);
    spawn([&rig, &result, measure] { result = measure(rig); });
    return result;
  }

 private:
  std::deque<MemoryRig> rigs_;
  std::deque<double> results_;
};

auto reading(const Shape& shape) {
  return [shape](MemoryRig& rig) { return rig.time_ns(Direction::kRead, {0, shape}); };
}

// One burst at `address`, some time after a read at 0.
auto after_first_row(Address address, double pause_ns = 100) {
  return [=](MemoryRig& rig) {
    rig.read_ns(0, 32);
    sleep_ns(pause_ns);
    return rig.read_ns(address, 32);
  };
}

TEST_CASE("Idle DRAM latency depends on the state of the row") {
  Measurements runs;
  const auto states = [&](const Settings& dram) {
    return std::array{&runs.add(after_first_row(128), dram), &runs.add(reading({32}), dram),
                      &runs.add(after_first_row(kMiB), dram),
                      &runs.add(after_first_row(128, 4000), dram)};
  };
  const auto lpddr4 = states(one_plain_channel());
  const auto lpddr5 = states(one_plain_channel("lpddr5-6400"));
  sc_core::sc_start();

  // Hit, closed bank, conflict, and closed by a refresh: in DRAMSys 5.1 and Ramulator 2.1.
  for (std::size_t state = 0; state < lpddr4.size(); ++state) {
    CHECK(*lpddr4[state] == Approx(std::array{24.4, 42.7, 60.0, 42.7}[state]).margin(0.1));
    CHECK(*lpddr5[state] == Approx(std::array{26.2, 45.0, 63.8, 45.0}[state]).margin(0.1));
  }
}

TEST_CASE("Sequential tiles reach what refresh leaves, less the exposed latency") {
  constexpr std::int64_t kTiles = 400;
  constexpr double kLatencyNs = (39 + 44) * kClockNs + 16;  // a closed bank, and the bus both ways
  const Settings dram{{"data_rate_mtps", 4250.0}};
  Settings wide = dram;
  wide["channels"] = std::int64_t{8};
  Measurements runs;
  std::vector<std::tuple<const double*, double, double>> cases;
  for (const std::int64_t bytes : {16 * kKiB, 128 * kKiB}) {
    const auto stream = [=](MemoryRig& rig) { return rig.stream_ns(0, bytes, kTiles); };
    cases.emplace_back(&runs.add(stream, dram, lpddr_dram(), Settings{}), bytes, 34);
    cases.emplace_back(&runs.add(stream, wide, lpddr_dram(), Settings{}), bytes, 68);
  }
  sc_core::sc_start();
  for (const auto& [time_ns, bytes, gbps] : cases) {
    CHECK(*time_ns ==
          Approx(kTiles * (bytes / gbps + kLatencyNs) / kStreamingShare).epsilon(0.005));
  }
}

TEST_CASE("Two streams out of step hide each other's latency and let a small read through") {
  constexpr std::int64_t kTiles = 200;
  constexpr std::int64_t kTileBytes = 64 * kKiB;
  MemoryRig rig({{"data_rate_mtps", 4250.0}});
  for (const int engine : {0, 1}) {
    spawn([&rig, engine] {
      sleep_ns(engine * 1000);
      rig.stream_ns(engine * kGiB, kTileBytes, kTiles);
    });
  }
  double small_ns = 0;
  spawn([&] {
    sleep_ns(5000);
    small_ns = rig.read_ns(2 * kGiB, 256);
  });
  sc_core::sc_start();

  CHECK(2 * kTiles * kTileBytes / now_ns() == Approx(34 * kStreamingShare).epsilon(0.002));
  // A row conflict and eight bursts, and not the microseconds that the tiles still need.
  CHECK(small_ns == Approx(60 + 7 * kBurstNs).margin(1));
}

TEST_CASE("Strides meet the limits on bursts and activates") {
  constexpr std::int64_t kRuns = 1 << 16;
  Measurements runs;
  const Settings dram = one_plain_channel();
  const double& part_bursts = runs.add(reading({1, kRuns, 64}), dram);
  const double& every_bank = runs.add(reading({32, kRuns, 2048}), dram);
  const double& one_bank = runs.add(reading({32, kRuns, 16384}), dram);
  const double& one_group = runs.add(reading({32, kRuns, 128}), one_plain_channel("lpddr5-6400"));
  sc_core::sc_start();

  const auto each = [](double run_ns) {
    return Approx(kRuns * run_ns / kStreamingShare).epsilon(0.015);
  };
  CHECK(part_bursts == each(kBurstNs));
  CHECK(every_bank == each(22 * kClockNs));  // tRRD
  CHECK(one_bank == each(129 * kClockNs));   // tRC
  CHECK(one_group == each(5));               // tCCD_L
}

TEST_CASE("Turning the data bus costs the device's gap") {
  const auto read_after = [](Direction first, std::int64_t bytes) {
    return [=](MemoryRig& rig) {
      rig.time_ns(first, {0, {bytes}});
      return rig.read_ns(0, bytes);
    };
  };
  Measurements runs;
  const Settings dram = one_plain_channel();
  const double& large = runs.add(read_after(Direction::kRead, 8192), dram);
  const double& large_turned = runs.add(read_after(Direction::kWrite, 8192), dram);
  const double& small = runs.add(read_after(Direction::kRead, 32), dram);
  const double& small_turned = runs.add(read_after(Direction::kWrite, 32), dram);
  const double& interrupted = runs.add(
      [](MemoryRig& rig) {
        rig.read_ns(0, 8192);
        spawn([&rig] {
          sleep_ns(100);
          rig.time_ns(Direction::kWrite, {kMiB, {32}});
        });
        return rig.read_ns(0, 8192);
      },
      dram);
  sc_core::sc_start();

  CHECK(large_turned - large == Approx(41 * kClockNs).margin(0.01));
  // The write's own latency has covered a part of the gap.
  CHECK(small_turned - small == Approx((41 - 22) * kClockNs).margin(0.01));
  CHECK(interrupted - large == Approx((24 + 41) * kClockNs + kBurstNs).margin(0.01));
}

TEST_CASE("A read that arrives during a refresh waits for its end") {
  constexpr double kIntervalNs = 8341 * kClockNs;
  Measurements runs;
  const double& time_ns = runs.add([](MemoryRig& rig) {
    sleep_ns(3 * kIntervalNs - 100);
    return rig.read_ns(0, 32);
  });
  sc_core::sc_start();
  CHECK(time_ns == Approx(100 + 42.7).margin(0.1));
}

TEST_CASE("Every parameter of the banked DRAM moves a time") {
  const auto measure = reading({256, 4096, 65536});
  Measurements runs;
  const double& base = runs.add(measure);
  const double& fewer = runs.add(measure, Settings{{"channels", std::int64_t{3}}});
  const double& slower = runs.add(measure, Settings{{"data_rate_mtps", 2133.0}});
  const double& unhashed = runs.add(measure, Settings{{"bank_hash", false}});
  const double& newer = runs.add(measure, Settings{{"device", std::string("lpddr5-6400")}});
  const double& per_bank = runs.add(measure, Settings{{"refresh", std::string("per_bank")}});
  const double& too_small = runs.add(measure, Settings{{"capacity_gb", 0.1}});
  sc_core::sc_start();

  CHECK(fewer > 1.2 * base);
  CHECK(slower > 1.5 * base);
  CHECK(unhashed > 4 * base);  // one channel, and one bank of it
  CHECK(newer < base);
  CHECK(per_bank == Approx(base * kStreamingShare / 0.9828).epsilon(0.01));  // as in DRAMSys
  CHECK(too_small < 0);
}

TEST_CASE("The fixed DRAM and the bus add latencies and overlap bandwidths") {
  const Settings dram{{"data_rate_mtps", 4000.0}, {"latency_ns", 70.0}};  // 32 GB/s
  const Settings narrow{{"latency_cycles", std::int64_t{5}}, {"bytes_per_cycle", 8.0}};
  const auto beside_another = [](MemoryRig& rig) {
    spawn([&rig] { rig.read_ns(kMiB, 64000); });
    return rig.read_ns(0, 32000);
  };
  Measurements runs;
  const Implementation fixed = fixed_latency_dram();
  const double& alone = runs.add(reading({32000}), dram, fixed, Settings{});
  const double& shared = runs.add(beside_another, dram, fixed, Settings{});
  const double& narrow_alone = runs.add(reading({32000}), dram, fixed, narrow);
  const double& narrow_shared = runs.add(beside_another, dram, fixed, narrow);
  sc_core::sc_start();

  CHECK(alone == Approx(16 + 1000 + 70));
  CHECK(shared == Approx(16 + 2000 + 70));
  CHECK(narrow_alone == Approx(10 + 4000));
  CHECK(narrow_shared == Approx(10 + 8000));
}

TEST_CASE("The DRAM counts bursts, activates and row hits") {
  MemoryRig rig;
  spawn([&] { rig.read_ns(0, kMiB); });
  sc_core::sc_start();
  CHECK(rig.probe.counter("dram.bursts") == kMiB / 32);
  CHECK(rig.probe.counter("dram.activates") == kMiB / 2048);
  CHECK(rig.probe.counter("dram.row_hits") == kMiB / 32 - kMiB / 2048);
}

TEST_CASE("The memory's cost hooks predict its simulated times") {
  Measurements runs;
  std::vector<std::pair<const double*, double>> cases;
  const Implementation bus = shared_bus_interconnect();
  for (const Implementation& model : {lpddr_dram(), fixed_latency_dram()}) {
    CostModel costs;
    model.describe_costs(configured(model, {}).parameters, costs);
    bus.describe_costs(configured(bus, {}).parameters, costs);
    CHECK(costs.dram_busy_ns(Direction::kRead, {}) == 0);
    for (const Shape& shape : {Shape{4 * kMiB}, Shape{256, 16384, 8192}, Shape{32, 16384, 4096}}) {
      cases.emplace_back(&runs.add(reading(shape), Settings{}, model, Settings{}),
                         costs.interconnect_latency_cycles + costs.dram_latency_ns +
                             costs.dram_busy_ns(Direction::kRead, shape));
    }
  }
  sc_core::sc_start();
  for (const auto& [time_ns, estimate_ns] : cases) {
    CHECK(estimate_ns == Approx(*time_ns).epsilon(0.05));
  }
}

}  // namespace
}  // namespace vp_npu::test::memory

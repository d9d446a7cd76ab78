// The listeners on several cores. A FILL of 64000 bytes takes 1016 ns.
#include <filesystem>
#include <unistd.h>

#include "models/arch/config/files.hpp"
#include "tests/support/catch.hpp"
#include "tests/unit/npu/npu_rig.hpp"
#include "tests/unit/traces/trace_readers.hpp"
#include "traces/check/hazard_monitor.hpp"
#include "traces/statistics/phase_report.hpp"
#include "traces/timeline/trace_recorder.hpp"

namespace vp_npu::test {
namespace {

const std::string kRun = " run_bytes=64000 rows=1 planes=1 ";
const std::string kFill = "FILL" + kRun;
const std::string kCopy = "COPY" + kRun;

NpuRig::Settings cores_with_cache(std::int64_t count) {
  return {{"cores", count}, {"weight_cache.size_kb", std::int64_t{64}}};
}

// Core 1 fills twice and multiplies, and then core 0 fetches the bytes. Each step has two WAITs.
std::vector<std::string> three_steps() {
  const std::string loop = "LOOP_BEGIN count=3 index=@r2 step=1 mark=1\n";
  const std::string matmul =
      "MATMUL m=64 n=64 k=64 out.address=0x20000 out.type=int8 a.type=int8 b.type=int8 wait=s3 ";
  return {loop + "WAIT\n" + kCopy + "from.address=0x200000000 wait=s1\nWAIT signal=s2\nLOOP_END",
          loop + "WAIT\n" + kFill + "\n" + kFill + "signal=s3\n" + matmul +
              "signal=s1\nWAIT wait=s2\nLOOP_END"};
}

struct TraceFolder {
  std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("vp_npu_cores_" + std::to_string(getpid()));

  TraceFolder() { std::filesystem::create_directories(path); }
  ~TraceFolder() { std::filesystem::remove_all(path); }
};

}  // namespace

TEST_CASE("cores: the hazard monitor follows far accesses, semaphores and meetings") {
  const std::string pull = kCopy + "from.address=0x200000000 ";
  const std::string to_cache = kFill + "\n" + kCopy + "to.address=0x4000000000 ";
  const std::string from_cache = kCopy + "from.address=0x4000000000 ";
  const std::string store = kFill + "\nSTORE" + kRun + "to.address=r1 ";
  const std::string load = "\nS_LOAD result=@r2 a=r1 bytes=4";
  // With the first finding, if there is one.
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{kFill, kFill}, ""},
      {{pull + "wait=s1", kFill + "signal=s1"}, ""},
      {{kFill + "\n" + kFill + "\n" + pull, kFill}, "reads core 1's SRAM bytes 0x0 to 0xf9ff"},
      {{kFill + "\n" + kCopy + "on=dma1 from.address=0x100000000 to.address=64000"}, "core 0's"},
      {{to_cache + "signal=s1", from_cache + "wait=s1"}, ""},
      {{to_cache, kFill + "\n" + kFill + "\n" + from_cache}, "weight cache bytes"},
      {{from_cache}, "read of unwritten bytes"},
      {{"WAIT wait=s1" + load, store + "\nWAIT signal=s1"}, ""},
      {{"WAIT wait=s1" + load, store + "signal=s1"}, ""},
      {{"WAIT wait=s1\n" + pull, kFill + "\nWAIT signal=s1"}, ""},
      {{"WAIT wait=s1" + load, "WAIT signal=s1\n" + store}, "the sequencer of core 0"},
      {{"WAIT signal=s1", "WAIT signal=s1", "WAIT wait=s1*2"}, "two signalling queues"},
      {three_steps(), ""}};

  HazardMonitor monitor;
  NpuRig rig(cores_with_cache(3));
  rig.probe().attach(monitor);
  rig.simulate([&] {
    for (const auto& [sections, finding] : cases) {
      monitor = HazardMonitor();
      CHECK(rig.run(sections) == VP_NPU_OK);
      const std::string first = monitor.findings().empty() ? "" : monitor.findings().front();
      CAPTURE(sections, first);
      CHECK((finding.empty() ? first.empty() : contains(first, finding)));
    }
  });
}

TEST_CASE("cores: statistics cover every core of the hardware") {
  NpuRig rig(cores_with_cache(4));
  Statistics statistics(rig.probe(), rig.hardware());
  rig.probe().attach(statistics);
  rig.simulate([&] { CHECK(rig.run(three_steps()) == VP_NPU_OK); });
  const auto report = report_phase(statistics.phases().at(0), {3}, rig.hardware());
  const double time_ms = report["time_ms"];

  CHECK(report["macs"] == 3 * 64 * 64 * 64);
  CHECK(report["mac_utilization"] == Approx(3.0 * 64 / 4 / (time_ms * 1e6)).epsilon(1e-3));
  CHECK(report["bound"] == "dma");
  CHECK(report["counters"]["link.exchanged_bytes"] == 3 * 64000);
  REQUIRE(report["token_ms"].size() == 3);
  const auto matmul_ns = static_cast<double>(rig.duration_ns(1, Opcode::kMatmul));
  CHECK(report["token_ms"][1].get<double>() * 1e6 == Approx(3 * 1016 + 16 + matmul_ns).margin(16));

  const auto& stalls = report["stalls"];
  CHECK(stalls.size() == 16);
  CHECK(stalls["core1.dma0"]["busy_ms"] == Approx(6 * 1016e-6));
  CHECK(stalls["core1.mac"]["stalled_by_ms"]["dma0"] == Approx(6 * 1016e-6).epsilon(0.01));
  CHECK(stalls["core0.dma0"]["stalled_by_ms"]["other_cores"] > 6 * 1016e-6);
  CHECK(stalls["core3.mac"]["idle_ms"] == time_ms);
  for (const auto& engine : stalls) {
    const double idle_ms = engine["idle_ms"];
    CHECK(idle_ms >= 0);
    CHECK(engine["busy_ms"].get<double>() + engine["stalled_ms"].get<double>() + idle_ms ==
          Approx(time_ms));
  }
}

TEST_CASE("cores: the traces have a group for each core") {
  const TraceFolder folder;
  TraceRecorder recorder(
      {folder.path / "vcd", folder.path / "json", parse_trace_window("time=0-")});
  NpuRig rig(cores_with_cache(2));
  rig.probe().attach(recorder);
  rig.simulate([&] { CHECK(rig.run(three_steps()) == VP_NPU_OK); });
  CHECK(recorder.finish().commands_traced == 12);

  Perfetto perfetto(read_file(folder.path / "json"));
  CHECK(perfetto.slices["step"].size() == 3);
  CHECK(perfetto.slices["core1.dma0"].size() == 6);
  const Perfetto::Slice copy = perfetto.slices["core0.dma0"].at(0);
  CHECK(copy.arguments["waited_for"] == "core1.mac");

  const std::string text = read_file(folder.path / "vcd");
  CHECK(contains(text, "$scope module core1 $end\n$scope module sequencer $end"));
  const Vcd vcd(text);
  CHECK(vcd.at("core0_dma0_opcode", (copy.start_ns + 10) * 1000) == "COPY");
  CHECK(vcd.at("core1_dma0_busy", (copy.start_ns + 10) * 1000) == "0");
}

TEST_CASE("cores: the traces of 16 busy cores keep to their budget") {
  constexpr std::uintmax_t kBudgetBytes = 3'000'000;
  const TraceFolder folder;
  TraceRecorder recorder(
      {folder.path / "vcd", folder.path / "json", parse_trace_window("time=0-"), kBudgetBytes});
  NpuRig rig(cores_with_cache(16));
  rig.probe().attach(recorder);
  const std::string section = R"(
      LOOP_BEGIN count=2000 index=@r2 step=1 mark=1
        FILL run_bytes=r2 rows=1 planes=1
        WAIT
      LOOP_END)";
  rig.simulate([&] { CHECK(rig.run({16, section}) == VP_NPU_OK); });
  CHECK(contains(recorder.finish().coverage, "the size budget ends"));
  CHECK(file_size(folder.path / "vcd") + file_size(folder.path / "json") < kBudgetBytes + 100'000);
}

}  // namespace vp_npu::test

// Whole inferences over each transport.
#include <nlohmann/json.hpp>

#include "tests/system/clean_run.hpp"
#include "tests/system/npu_bench.hpp"
#include "tests/system/trial.hpp"
#include "tests/system/workspace.hpp"
#include "tests/unit/transport/mock_memory.hpp"
#include "tests/unit/transport/port_rig.hpp"

namespace vp_npu::test::transport {
namespace {

// Both of its phases use more than two thirds of the DRAM's peak.
TrialResult time_dram_bound(std::vector<std::string> settings) {
  settings.insert(
      settings.end(),
      {"model.num_layers=1", "model.hidden_dim=1024", "model.num_heads=16", "model.num_kv_heads=4",
       "model.ffn_dim=2816", "model.vocab_size=2000", "model.weight_precision=int8",
       "model.activation_precision=fp16", "prefill.max_seq_len=32", "decode.max_new_tokens=2"});
  return run_cleanly({settings, false});
}

TEST_CASE("all transports give the same tokens and logits", "[transport]") {
  const Trial on_tile;
  const TrialResult expected = run_cleanly(on_tile);
  REQUIRE(error_against_reference(on_tile, expected) < 1e-4);
  const std::vector<std::vector<std::string>> variants{
      {"hardware.transport=lt"},
      {"hardware.transport=lt", "hardware.dram.model=fixed", "hardware.dram.dmi=true"},
      {"hardware.transport=at"},
      {"hardware.transport=at", "hardware.dram.model=fixed", "hardware.at.burst_bytes=32"},
      {"hardware.transport=at", "hardware.traffic.gbps=8", "hardware.traffic.write_share=0.5"}};
  for (const std::vector<std::string>& settings : variants) {
    CAPTURE(settings);
    const TrialResult result = run_cleanly({settings});
    CHECK(result.tokens == expected.tokens);
    CHECK((result.logits == expected.logits));
    // The addresses of a gather are all that depends on values.
    const TrialResult timed = run_cleanly({settings, false});
    CHECK(timed.macs == result.macs);
    CHECK(timed.phase_ps[1] == Approx(result.phase_ps[1]).epsilon(0.02));
  }
}

TEST_CASE("on our DRAM, at is within 5% of tile", "[transport]") {
  const TrialResult tile = time_dram_bound({});
  const TrialResult at = time_dram_bound({"hardware.transport=at"});
  for (const int phase : {0, 1}) {
    CAPTURE(phase);
    CHECK(tile.dram_read_bytes[phase] > 2.0 / 3 * 34.128e-3 * tile.phase_ps[phase]);
    CHECK(at.phase_ps[phase] == Approx(tile.phase_ps[phase]).epsilon(0.05));
  }
}

TEST_CASE("background traffic takes its bandwidth from decode", "[transport]") {
  const double alone_ps = time_dram_bound({}).phase_ps[1];
  const double usable_gbps = 0.917 * 34.128;
  CHECK(time_dram_bound({"hardware.traffic.gbps=4"}).phase_ps[1] ==
        Approx(alone_ps * usable_gbps / (usable_gbps - 4)).epsilon(0.03));
}

TEST_CASE("background traffic hides no deadlock", "[transport]") {
  Trial trial{{"hardware.transport=at", "hardware.traffic.gbps=4"}, false};
  trial.edit_stream = [](Stream& stream) {
    for (Instruction& instruction : stream.entries[0].sections[0].instructions)
      instruction.signals.clear();
  };
  CHECK(contains(run_trial(trial).error, "deadlock"));
}

TEST_CASE("the program flags DMI, and refuses transport keys that cannot work", "[transport]") {
  const Workspace here;
  const std::string tiny = "vp_npu --workload tiny --trace none --json";
  const std::string fixed = tiny + " --set hardware.transport=lt --set hardware.dram.model=fixed";
  const auto mentions_dmi = [&](const std::string& command) {
    return contains(nlohmann::json::parse(here.shell(command).out)["notices"].dump(), "DMI");
  };
  CHECK_FALSE(mentions_dmi(fixed));
  CHECK(mentions_dmi(fixed + " --set hardware.dram.dmi=true"));

  const Finished odd = here.shell(tiny + " --set hardware.at.burst_bytes=96");
  CHECK((odd.status == 2 && contains(odd.err, "power of two")));
  const Finished crowded =
      here.shell(tiny + " --set hardware.traffic.gbps=1 --set hardware.traffic.range_mb=16384");
  CHECK((crowded.status == 2 && contains(crowded.err, "traffic.range_mb")));
}

TEST_CASE("the NPU runs from a memory with the rules of DRAMSys", "[transport]") {
  OurDram ours;
  NpuBench expected({}, ours.module->port);
  MockMemory dramsys(Manner::kLikeDramsys);
  NpuBench bench({"hardware.transport=at", "hardware.at.end_response=return"}, dramsys.port);
  MockMemory stuck(Manner::kLikeDramsys);
  NpuBench misconfigured({"hardware.transport=at"}, stuck.port);
  sc_core::sc_start();
  CHECK(bench.outcome.tokens.size() == 3);
  CHECK(bench.outcome.tokens == expected.outcome.tokens);
  CHECK((bench.outcome.logits == expected.outcome.logits));
  CHECK(dramsys.complaints.empty());
  check_clean(bench.monitor);
  CHECK_FALSE(misconfigured.outcome.finished);
}

TEST_CASE("a memory error is a device fault, and tile on a plain memory says what to change",
          "[transport]") {
  MockMemory plain, short_for_lt, short_for_at;
  for (MockMemory* memory : {&short_for_lt, &short_for_at}) memory->bytes.resize(64 * kKiB);
  NpuBench on_tile({}, plain.port);
  NpuBench on_lt({"hardware.transport=lt"}, short_for_lt.port);
  NpuBench on_at({"hardware.transport=at"}, short_for_at.port);
  sc_core::sc_start();
  CHECK(contains(on_tile.outcome.fault, "set \"transport\" to lt or at"));
  for (const NpuBench* bench : {&on_lt, &on_at}) {
    CHECK(contains(bench->outcome.fault, "TLM_ADDRESS_ERROR_RESPONSE"));
    check_clean(bench->monitor);
  }
}

}  // namespace
}  // namespace vp_npu::test::transport

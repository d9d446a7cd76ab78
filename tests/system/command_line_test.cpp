// The program's subcommands and the files that they write.
#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "tests/support/catch.hpp"
#include "tests/system/reference_transformer.hpp"
#include "tests/system/trial.hpp"
#include "tests/system/workspace.hpp"

namespace vp_npu::test {
namespace {

using Json = nlohmann::json;

Json without_host(Json result) {
  result.erase("host");
  return result;
}

TEST_CASE("a run prints a summary and writes its files") {
  const Workspace here;
  const Finished run = here.shell("vp_npu --workload tiny.json --check");
  REQUIRE(run.status == 0);
  for (const char* part : {"tiny: llama, 2 layers", "mobile", "functional", "Time to first token",
                           "tokens/s", "is bound by", "Costliest operators", "no hazards",
                           "KV cache", "out/tiny/", "appear only as averages"}) {
    CAPTURE(part);
    CHECK(contains(run.out, part));
  }
  CHECK(here.shell("LC_ALL=C ls -A out/tiny | xargs").out ==
        "context.json decode_cmd_stream.bin memory_map.json prefill_cmd_stream.bin report.html "
        "result.json "
        "static_timeline.json trace.gtkw trace.perfetto.json trace.vcd\n");
  CHECK(here.json("out/tiny/trace.perfetto.json")["traceEvents"].size() > 100);
  CHECK(contains(here.shell("vcd2fst out/tiny/trace.vcd t.fst && fst2vcd t.fst").out, "qkv_proj"));
  CHECK(contains(here.read("out/tiny/trace.gtkw"), "\nnpu.mac.mac_operator\n"));
}

TEST_CASE("the program's tokens are the reference transformer's") {
  const Workspace here;
  const Json result = Json::parse(here.shell("vp_npu --workload tiny --prompt-ids 5,200,17 --json "
                                             "--set model.activation_precision=fp32")
                                      .out);
  const Workload tiny =
      configuration_of({{"model.vocab_size=256", "model.weight_precision=int8"}}).workload;
  ReferenceTransformer reference(tiny, seeded_weights(1));
  Values logits;
  for (const int token : {5, 200, 17}) logits = reference.step(token);
  std::vector<std::uint32_t> expected;
  while (expected.size() < 8) {
    expected.push_back(std::max_element(logits.begin(), logits.end()) - logits.begin());
    logits = reference.step(expected.back());
  }
  CHECK(result["output"]["token_ids"] == Json(expected));
}

TEST_CASE("a second run gives the same result, and keeps the first") {
  const Workspace here;
  here.shell("vp_npu --workload tiny");
  const std::string first = here.read("out/tiny/result.json");
  const Finished second = here.shell("vp_npu --workload tiny --json");
  CHECK(second.out == here.read("out/tiny/result.json"));
  CHECK(here.read("out/tiny/result.previous.json") == first);
  CHECK(without_host(Json::parse(second.out)) == without_host(Json::parse(first)));

  here.shell("vp_npu --workload tiny --trace vcd --set decode.max_new_tokens=0");
  CHECK(here.has("out/tiny/trace.vcd"));
  CHECK_FALSE(here.has("out/tiny/trace.perfetto.json"));
  CHECK_FALSE(here.has("out/tiny/decode_cmd_stream.bin"));
}

TEST_CASE("a result's times add up") {
  const Workspace here;
  const Json result = Json::parse(here.shell("vp_npu --workload tinyllama --set model.num_layers=2 "
                                             "--set decode.max_new_tokens=3 --json")
                                      .out);
  CHECK(result["mode"] == "timing, exact");
  CHECK_FALSE(result.contains("output"));
  CHECK(result["ttft_ms"] > result["phases"]["prefill"]["time_ms"]);
  CHECK(result["phases"]["decode"]["token_ms"].size() == 3);
  for (const Json& phase : result["phases"]) {
    const double time_ms = phase["time_ms"];
    CHECK(phase["estimate_ms"] == Approx(time_ms).epsilon(0.1));
    double operators_ms = 0;
    for (const Json& op : phase["operators"]) operators_ms += op["time_ms"].get<double>();
    CHECK(operators_ms == Approx(time_ms));
    for (const Json& engine : phase["stalls"]) {
      const std::array<double, 3> parts{engine["busy_ms"], engine["stalled_ms"], engine["idle_ms"]};
      CHECK(*std::min_element(parts.begin(), parts.end()) >= 0);
      CHECK(parts[0] + parts[1] + parts[2] == Approx(time_ms));
    }
  }
  CHECK(result["phases"]["prefill"]["bound"] == "mac");
  CHECK(result["phases"]["decode"]["bound"] == "dram");
}

TEST_CASE("exec runs what compile wrote, on any prompt") {
  const Workspace here;
  REQUIRE(here.shell("vp_npu compile --workload tiny --out built").status == 0);
  CHECK_FALSE(here.has("built/result.json"));
  const Json run = Json::parse(here.shell("vp_npu --workload tiny --json").out);
  const Json exec = Json::parse(here.shell("vp_npu exec built --json").out);
  CHECK(exec["phases"] == run["phases"]);
  CHECK(exec["output"] == run["output"]);

  const std::string other =
      " --prompt-ids 9,8,7,6 --set decode.max_new_tokens=5 --set hardware.clock_mhz=700 --json";
  const Json changed = Json::parse(here.shell("vp_npu exec built" + other).out);
  CHECK(changed["output"] ==
        Json::parse(here.shell("vp_npu --workload tiny" + other).out)["output"]);
  CHECK(changed["phases"]["prefill"]["estimate_ms"].is_null());
}

TEST_CASE("a stream without one of its waits fails the check") {
  const Workspace here;
  REQUIRE(here.shell("vp_npu compile --workload tiny --out built && vp_npu disasm "
                     "built/decode_cmd_stream.bin --out decode.s &&"
                     "vp_npu asm decode.s | cmp - built/decode_cmd_stream.bin")
              .status == 0);
  REQUIRE(here.shell("sed -i -E '0,/MATMUL.*wait=/{/MATMUL/s/,s[0-9]+ signal/ signal/}' decode.s "
                     "&& vp_npu "
                     "asm decode.s --out built/decode_cmd_stream.bin")
              .status == 0);
  const Finished run = here.shell("vp_npu exec built --check");
  CHECK(run.status == 1);
  CHECK(contains(run.err, "MATMUL"));
  CHECK(here.json("out/tiny/result.json")["check"]["hazards"] > 0);
}

TEST_CASE("a deadlock is a fault with an offset, traces and no result") {
  const Workspace here;
  here.shell(
      "vp_npu compile --workload tiny --out built && vp_npu disasm built/prefill_cmd_stream.bin |"
      "sed -E '0,/MATMUL.*signal=/{/MATMUL/s/ signal=[^ ]+//}' >p.s && vp_npu asm p.s --out "
      "built/prefill_cmd_stream.bin");
  const Finished run = here.shell("vp_npu exec built");
  CHECK(run.status == 1);
  CHECK(contains(run.err, "prefill_cmd_stream.bin: the NPU faulted at offset 0x"));
  CHECK(contains(run.err, "deadlock"));
  CHECK_FALSE(here.has("out/tiny/result.json"));
  CHECK_FALSE(here.json("out/tiny/trace.perfetto.json")["traceEvents"].empty());
}

TEST_CASE("a missed constraint is reported, and fails the run only under --strict") {
  const Workspace here;
  const std::string run =
      "vp_npu --workload tiny --set constraints.ttft_target_ms=5 --set "
      "constraints.max_power_mw=1e4 "
      "--set constraints.latency_target_ms=";
  CHECK(here.shell(run + "1 --strict").status == 0);
  CHECK(contains(here.shell(run + "0.0001").out, "MISSED"));
  CHECK(here.shell(run + "0.0001").status == 0);
  CHECK(here.shell(run + "0.0001 --strict").status == 3);
  const Json verdicts = here.json("out/tiny/result.json")["constraints"];
  CHECK(verdicts["latency_target_ms"]["met"] == false);
  CHECK(verdicts["ttft_target_ms"]["met"] == true);
  CHECK(verdicts["max_power_mw"]["met"] == true);
}

TEST_CASE("a 7B model compiles into small streams and a sound memory map") {
  const Workspace here;
  REQUIRE(here.shell("vp_npu compile --workload llama.json --out .").status == 0);
  CHECK(here.read("prefill_cmd_stream.bin").size() + here.read("decode_cmd_stream.bin").size() <
        100'000);
  const Json map = here.json("memory_map.json");
  std::int64_t end = 0;
  for (const Json& region : map["dram"]["regions"]) {
    CHECK(region["offset"] >= end);
    CHECK(region["offset"].get<std::int64_t>() % 64 == 0);
    end = region["offset"].get<std::int64_t>() + region["bytes"].get<std::int64_t>();
    if (region["name"] == "kv_cache")
      CHECK(region["bytes"] == std::int64_t{2} * 32 * (4096 + 128) * 4096 * 2);
  }
}

TEST_CASE("the tile DAGs name only tiles that exist, and an unrolled one only earlier tiles") {
  const Workspace here;
  REQUIRE(here.shell("vp_npu compile --workload tiny --unroll layer=1 --out .").status == 0);
  const Json timeline = here.json("static_timeline.json");
  for (const std::string phase : {"prefill", "decode"}) {
    std::set<Json> ids;
    for (const Json& tile : timeline[phase + "_tile_dag"]) ids.insert(tile["tile_id"]);
    CHECK(ids.size() > 30);
    for (const Json& tile : timeline[phase + "_tile_dag"]) {
      for (const Json& other : tile["dependencies"]) CHECK(ids.count(other) == 1);
    }
    CHECK(timeline[phase + "_unrolled_tile_dag"].size() > 30);
    for (const Json& tile : timeline[phase + "_unrolled_tile_dag"]) {
      for (const Json& other : tile["dependencies"]) CHECK(other < tile["tile_id"]);
    }
  }
}

TEST_CASE("list, help and version describe the program") {
  const Workspace here;
  const std::string list = here.shell("vp_npu list").out;
  for (const char* part : {"llama-3.2-1b", "mobile", "mac.model = systolic", "mac.rows = 64"})
    CHECK(contains(list, part));
  CHECK(contains(here.shell("vp_npu compile --help").out, "--trace-window"));
  CHECK(here.shell("vp_npu --version").out.rfind("vp_npu ", 0) == 0);
}

}  // namespace
}  // namespace vp_npu::test

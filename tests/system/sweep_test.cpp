// `vp_npu sweep` and `vp_npu diff`.
#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/support/catch.hpp"
#include "tests/system/small_model.hpp"

namespace vp_npu::test {
namespace {

using Json = nlohmann::json;

Json sweep(const Workspace& here, const std::string& file, const std::string& options = "") {
  here.write("s.json", file);
  return result_of(here, "sweep s.json " + options);
}

// A point that runs again gets a new file.
std::string stored_points(const Workspace& here) {
  return here.shell("stat -c '%n %i %y' out/s/points/*.json").out;
}

void check_kept(const std::string& before, const std::string& after) {
  std::istringstream lines(before);
  for (std::string line; std::getline(lines, line);) CHECK(contains(after, line));
}

TEST_CASE("sweep: each point has the figures of a run of its own, or a reason") {
  const Workspace here;
  const Json points = sweep(here, R"({"base": "tiny",
      "points": [{"hardware.mac": {"rows": 8, "cols": 16}}, {"decode.batch": 2}],
      "axes": {"hardware.sram.size_kb": [0, 1, 64], "hardware.cores": {"from": 1, "to": 2, "step": 1}},
      "objectives": ["min:phases.decode.dram_read_bytes", "tokens_per_s"]})")["points"];
  REQUIRE(points.size() == 2 * 3 * 2);
  for (const Json& point : points) {
    std::string arguments = "vp_npu --workload tiny --json";
    for (const auto& [key, value] : point["settings"].items())
      arguments += " --set " + key + "=" + value.dump();
    const Finished alone = here.shell(arguments);
    CAPTURE(arguments, point);
    CHECK(point["status"] ==
          (point["settings"]["hardware.sram.size_kb"] == 64 ? "ok" : "infeasible"));
    if (point["status"] != "ok") {
      CHECK(contains(alone.err, point["reason"]));
      continue;
    }
    const Json decode = Json::parse(alone.out)["phases"]["decode"];
    CHECK(point["metrics"]["tokens_per_s"] == decode["tokens_per_s"]);
    CHECK(point["metrics"]["phases.decode.dram_read_bytes"] == decode["dram_read_bytes"]);
  }
  CHECK(here.shell("wc -l < out/s/sweep.csv").out == "13\n");
  CHECK(here.shell("find out/s -name 'trace*'").out.empty());
}

TEST_CASE("sweep: a graph's model needs no config.json, as in a run") {
  const Workspace here;
  write_model(here);
  result_of(here, "compile --model m --emit-graph --out g");
  here.shell("rm m/config.json");
  const Json points = sweep(here, R"({"base": {"workload": "g/graph.json", "model": "m"},
      "axes": {"hardware.mac.rows": [16]}})")["points"];
  const Json alone =
      result_of(here, "--workload g/graph.json --model m --set hardware.mac.rows=16");
  CHECK(points.at(0).at("metrics").at("total_ms") == alone["total_ms"]);
}

TEST_CASE("sweep: the fronts are the points that no other beats") {
  const Json table = sweep(Workspace(), R"({
      "base": {"workload": "tiny", "set": {"constraints.latency_target_ms": 0.016}},
      "axes": {"hardware.mac.rows": [4, 16, 64], "hardware.dram.channels": [1, 4],
               "hardware.sram.size_kb": [32, 512]},
      "objectives": [{"metric": "tokens_per_s", "goal": "max"}, "area_mm2"],
      "area": {"dram_channel": 1}})");
  const Json& points = table["points"];
  const auto beats = [](const Json& one, const Json& other) {
    const double speed = one["tokens_per_s"].get<double>() - other["tokens_per_s"].get<double>();
    const double room = other["area_mm2"].get<double>() - one["area_mm2"].get<double>();
    return speed >= 0 && room >= 0 && speed + room > 0;
  };
  const Json& smallest = points.at(table["smallest_within_constraints"].get<std::size_t>());
  for (const Json& point : points) {
    bool is_beaten = false;
    bool is_beaten_within = point["constraints_met"] == false;
    for (const Json& other : points) {
      is_beaten |= beats(other["metrics"], point["metrics"]);
      is_beaten_within |=
          other["constraints_met"] == true && beats(other["metrics"], point["metrics"]);
    }
    CHECK(point["pareto"] == !is_beaten);
    CHECK(point["pareto_within_constraints"] == !is_beaten_within);
    if (point["metrics"]["area_mm2"] < smallest["metrics"]["area_mm2"])
      CHECK(point["constraints_met"] == false);
  }
  CHECK(
      contains(points.at(table["next_smaller"].get<std::size_t>())["reason"], "latency_target_ms"));
  // The manual's formula, for 4 x 64 MACs, 32 KiB and one channel.
  CHECK(points[0]["metrics"]["area_mm2"].get<double>() ==
        Approx(0.15 + 256 * 0.0004 + 128 * 0.002 + 2 * 0.02 + 0.45 / 32 + 8 * 0.004 + 1));
}

TEST_CASE("sweep: it resumes after an interrupt or a kill, and loses or redoes nothing") {
  const Workspace here;
  here.write(
      "s.json",
      R"({"base": "tiny", "axes": {"hardware.mac.rows": {"from": 1, "to": 60, "step": 1}}})");
  std::string before;
  for (const auto& [signal, count] : {std::pair{"TERM", 5}, {"KILL", 20}}) {
    here.shell("vp_npu sweep s.json --jobs 2 & until [ $(ls out/s/points | wc -l) -ge " +
               std::to_string(count) + " ]; do sleep 0.01; done; kill -" + signal + " $!; wait");
    CHECK_FALSE(here.has("out/s/sweep.json"));
    check_kept(before, stored_points(here));
    before = stored_points(here);
  }
  const Json resumed = result_of(here, "sweep s.json");
  check_kept(before, stored_points(here));
  CHECK(resumed == result_of(here, "sweep s.json --out whole"));
}

TEST_CASE("sweep: a point runs again if any input has changed, or its file is damaged") {
  const Workspace here;
  const std::string file = R"({"base": {"workload": "w.json", "hardware": "h.json"},
      "axes": {"decode.batch": [1, 2]}})";
  const auto ran = [&](const std::string& options = "") {
    const std::string said = here.shell("vp_npu sweep s.json " + options).out;
    return std::stoi(said.substr(said.find("of which ") + 9));
  };
  here.write("s.json", file);
  here.shell("cp " + source_path("workloads/tiny.json") + " w.json");
  here.write("h.json", R"({"extends": "mobile"})");
  CHECK(ran() == 2);
  CHECK(ran() == 0);
  here.write("h.json", R"({"extends": "mobile", "clock_mhz": 500})");
  CHECK(ran() == 2);
  here.shell("sed -i s/176/160/ w.json");
  CHECK(ran() == 2);
  CHECK(ran("--fast") == 2);
  CHECK(ran("--set hardware.cores=2") == 2);
  CHECK(ran() == 0);
  here.shell("truncate -s 100 out/s/points/*");
  CHECK(ran() == 2);
}

TEST_CASE("sweep: users' text stays text in the table, and mistakes are named") {
  const Workspace here;
  sweep(here, R"({"base": {"gemm": [{"m": 8, "k": 8, "n": 8}]},
      "axes": {"description": ["=1+2", "a,\"b\""]}})");
  CHECK(contains(here.read("out/s/sweep.csv"), "0,'=1+2,ok"));
  CHECK(contains(here.read("out/s/sweep.csv"), R"(1,"a,""b""",ok)"));

  const auto refused = [&](const std::string& keys, const char* part) {
    here.write("s.json", R"({"base": "tiny", )" + keys + "}");
    const Finished run = here.shell("vp_npu sweep s.json");
    CAPTURE(keys, run.err);
    CHECK(run.status == 2);
    CHECK(contains(run.err, part));
  };
  const std::string axis = R"("axes": {"decode.batch": [1]})";
  refused(R"("axes": {"hardware.mac.row": [8]})", "mac.rows");
  refused(R"("points": [{"decode.batch": 2}, {"hardware.mac.row": 8}])", "mac.rows");
  refused(R"("axes": {"decode.batch": []})", "must be a list");
  refused(R"("axes": {"decode.batch": {"from": 1, "to": 1e9, "step": 1}})", "100000 points");
  refused(axis + R"(, "points": [{"decode.batch": 2}])", "has values already");
  refused(axis + R"(, "objectives": ["token_per_s"])", "tokens_per_s");
  refused(axis + R"(, "objectives": ["phases.decode.none"])", "such a number");
}

TEST_CASE("sweep: it warns of an axis that is overridden, and diff takes its points") {
  const Workspace here;
  here.write("s.json", R"({"base": {"workload": "tiny", "hardware.dram.device": "lpddr5-6400"},
      "axes": {"memory.dram_bandwidth_gbps": [17, 34]}})");
  CHECK(contains(here.shell("vp_npu sweep s.json").err, "points 0 and 1 resolve to the same"));
  const std::string point =
      " out/s/" + here.json("out/s/sweep.json")["points"][0]["file"].get<std::string>();
  CHECK(here.shell("vp_npu diff" + point + point).status == 0);
}

TEST_CASE("diff: it shows the inputs that differ, and the change of each figure") {
  const Workspace here;
  const Json a = result_of(here, "--workload tiny --out a");
  const Json b = result_of(here, "--workload tiny --set hardware.mac.rows=8 --out b");
  const Json groups = result_of(here, "diff a b/result.json")["groups"];
  REQUIRE(groups[0]["rows"].size() == 1);
  CHECK(groups[0]["rows"][0]["name"] == "hardware.mac.rows");
  const Json& first_token = groups[1]["rows"][1];
  CHECK(first_token["change"].get<double>() ==
        Approx(b["ttft_ms"].get<double>() / a["ttft_ms"].get<double>() - 1));
  CHECK(first_token["is_better"] == false);
  CHECK(contains(here.shell("vp_npu diff a b").out, "time in attention"));
  CHECK(contains(here.shell("vp_npu diff a b/context.json").err, "not the result of a run"));
}

}  // namespace
}  // namespace vp_npu::test

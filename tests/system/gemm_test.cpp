// Workloads that are a list of matrix products.
#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/system/small_model.hpp"

namespace vp_npu::test {
namespace {

using Json = nlohmann::json;

Json run_gemms(const Workspace& here, const std::string& list, const std::string& options = "") {
  here.write("g.json", R"({"gemm": )" + list + "}");
  return result_of(here, "--workload g.json " + options);
}

TEST_CASE("GEMMs of any shape and type do exactly their MACs, without hazards") {
  const std::string hardware =
      GENERATE("cores=1", "cores=3", "sram.size_kb=16", "dma.engines=1", "weight_cache.size_kb=64");
  CAPTURE(hardware);
  const Workspace here;
  const Json result =
      run_gemms(here, R"([
      {"m": 1, "k": 1, "n": 1},
      {"m": 701, "k": 333, "n": 129, "output_precision": "int32"},
      {"m": 2, "k": 1001, "n": 67, "weight_precision": "int4", "activation_precision": "int16"},
      {"m": 65, "k": 130, "n": 515, "weight_precision": "fp32", "activation_precision": "bf16",
       "output_precision": "fp16"}])",
                "--check --trace none --set model.tensor_parallel=true --set hardware." + hardware);
  const Json& phase = result["phases"].at("gemm");
  CHECK(result["phases"].size() == 1);
  CHECK(result["check"]["hazards"] == 0);
  CHECK(phase["macs"] == 1 + 701 * 333 * 129 + 2 * 1001 * 67 + 65 * 130 * 515);
  CHECK(phase["operators"][2]["macs"] == 701 * 333 * 129);
  CHECK(phase["dram_write_bytes"] == 1 + 701 * 129 * 4 + 2 * 67 + 65 * 515 * 2);
  CHECK(phase["tokens"].is_null());
  CHECK(result["ttft_ms"].is_null());
}

TEST_CASE("a large GEMM nears the array's peak, and a matrix times a vector the DRAM's") {
  const Workspace here;
  const Json result =
      run_gemms(here, R"([{"m": 16384, "k": 16384, "n": 16384}, {"m": 1, "k": 4096, "n": 4096}])",
                "--trace none");
  const Json& square = result["phases"]["gemm"]["operators"][1];
  CHECK(square["macs"] == std::int64_t{1} << 42);
  // 4096 MACs a cycle at 1 GHz are 8.192 TOPS.
  CHECK(square["tops"].get<double>() == Approx(8.192 * square["mac_utilization"].get<double>()));
  CHECK(square["mac_utilization"] > 0.85);
  CHECK(square["mac_utilization"] <= 1);
  const Json& thin = result["phases"]["gemm"]["operators"][2];
  // Weights, their fp16 scales, the input and the output, once each.
  CHECK(thin["dram_bytes"] == 4096 * 4096 + 4096 * (2 + 1 + 1));
  CHECK(thin["dram_utilization"] > 0.8);
}

TEST_CASE("a GEMM run writes its files, which run again") {
  const Workspace here;
  here.shell("vp_npu --workload tiny --out o");
  const Finished run = here.shell("vp_npu --workload gemm --out o");
  for (const char* part : {"gemm2", "TOPS", "fp16 x int4 = fp16", "commands of gemm"})
    CHECK(contains(run.out, part));
  CHECK_FALSE(contains(run.out, "tokens"));
  CHECK(here.shell("ls o/*.bin").out == "o/gemm_cmd_stream.bin\n");
  CHECK(here.json("o/memory_map.json")["io_tensors"][0]["shape"] == Json{128, 2048});
  CHECK(here.json("o/static_timeline.json")["gemm_schedule"].size() == 3);

  const Json result = here.json("o/result.json");
  CHECK(result["workload"]["gemm"][0]["output_precision"] == "int8");
  here.write("again.json", result["workload"].dump());
  CHECK(result_of(here, "--workload again.json")["workload"] == result["workload"]);
  REQUIRE(here.shell("vp_npu compile --workload gemm --out built").status == 0);
  CHECK(result_of(here, "exec built")["phases"] == result["phases"]);
  CHECK(contains(here.shell(R"(vp_npu exec built --set 'gemm=[{"m":1,"k":1,"n":1}]')").err,
                 "compiled for another value"));
  CHECK(contains(here.shell("vp_npu exec built --prompt hi").err, "timing only"));
}

TEST_CASE("a gemm workload refuses bad entries, a model's keys and input") {
  const Workspace here;
  const auto refused = [&](const std::string& list, const std::string& options, const char* part) {
    here.write("g.json", R"({"gemm": )" + list + "}");
    const Finished run = here.shell("vp_npu --workload g.json " + options);
    CAPTURE(list, options, run.err);
    CHECK(run.status == 2);
    CHECK(contains(run.err, part));
  };
  const std::string good = R"([{"m": 1, "k": 2, "n": 3}])";
  refused("[]", "", "not a list of GEMMs");
  refused("4", "", "not a list of GEMMs");
  refused(R"({"m": 1, "k": 2, "n": 3})", "", "write it like [{");
  refused("[4]", "", "gemm[0] = 4");
  refused(R"([{"m": 1, "k": 2}])", "", "gemm[0].n: a required key");
  refused(R"([{"m": 0, "k": 2, "n": 3}])", "", "gemm[0].m = 0");
  refused(R"([{"m": 1, "k": 2, "n": 3, "weight_precison": "int4"}])", "",
          "did you mean gemm[0].weight_precision?");
  refused(R"([{"m": 1, "k": 2, "n": 3, "output_precision": "int4"}])", "", "no such choice");
  refused(R"([{"m": 1e6, "k": 1e6, "n": 1e6}])", "", "MACs are over the limit");
  refused(R"([{"m": 1e6, "k": 1e5, "n": 1}])", "", "GiB of DRAM");
  refused(good, "--set model.num_layers=2", "model.num_layers = 2: a gemm workload has no model");
  for (const char* option : {"--prompt hi", "--prompt-ids 1", "--top-k 1", "--dump all"})
    refused(good, option, "timing only");
}

}  // namespace
}  // namespace vp_npu::test

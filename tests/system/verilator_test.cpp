// The Verilog example against the built-in array of its size. Only where Verilator is installed.
#ifdef VP_NPU_VERILATED_HARDWARE

#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/system/workspace.hpp"

namespace vp_npu::test {
namespace {

constexpr const char* kVerilog = " --hardware " VP_NPU_VERILATED_HARDWARE;

TEST_CASE("the Verilog array gives the built-in array's values and cycles", "[plugin]") {
  const Workspace here;
  here.write("same.json", R"({"mac": {"rows": 8, "cols": 8, "overlap_weight_load": false,
                                      "weight_load_bytes_per_cycle": 8}})");
  const std::string tiny = " --workload tiny --set model.activation_precision=int8";
  REQUIRE(here.shell("vp_npu --top-k 256 --out rtl" + tiny + kVerilog).status == 0);
  REQUIRE(here.shell("vp_npu --top-k 256 --out formula --hardware same.json" + tiny).status == 0);
  const nlohmann::json rtl = here.json("rtl/result.json");
  const nlohmann::json formula = here.json("formula/result.json");
  CHECK(rtl["output"]["token_ids"] == formula["output"]["token_ids"]);
  // Another order of sums may round an fp16 to its neighbour.
  CHECK(here.shell("vp_npu compare --tolerance 1e-3 --against-hardware same.json" + tiny + kVerilog)
            .status == 0);

  for (const char* name : {"prefill", "decode"}) {
    const nlohmann::json& phase = rtl["phases"][name];
    CHECK(phase["cycles"] == formula["phases"][name]["cycles"]);
    const int measured = phase["counters"]["mac.rtl_cycles"];
    const int attention = phase["counters"]["mac.formula_cycles"];
    CHECK(measured + attention == formula["phases"][name]["mac_busy_cycles"]);
    CHECK(measured > 5 * attention);
  }
}

TEST_CASE("the Verilog array keeps the contract", "[plugin][contract]") {
  const Finished run = Workspace().shell(std::string("vp_npu contract --role mac") + kVerilog);
  CAPTURE(run.out, run.err);
  CHECK(run.status == 0);
}

TEST_CASE("the Verilog array refuses another size", "[plugin]") {
  const Workspace here;
  const Finished run =
      here.shell(std::string("vp_npu --workload tiny --set hardware.mac.rows=16") + kVerilog);
  CHECK(run.status == 2);
  CHECK(contains(run.err, "set mac.rows and mac.cols to 8"));
}

}  // namespace
}  // namespace vp_npu::test

#endif

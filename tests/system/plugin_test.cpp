// Plug-ins as a user meets them: in hardware files, on the command line and in messages.
#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/system/workspace.hpp"

namespace vp_npu::test {
namespace {

using Json = nlohmann::json;

// The libraries are in hw/lib, so that a path from the wrong folder finds nothing.
class PluginWorkspace : public Workspace {
 public:
  PluginWorkspace() {
    shell("mkdir -p hw/lib && cp " VP_NPU_TEST_PLUGINS " hw/lib");
    write("hw/serial.json",
          R"({"plugins": ["lib/libbit_serial.so"], "mac": {"model": "bit_serial"}})");
  }

  Json result_of(const std::string& arguments) const {
    const Finished run = shell("vp_npu " + arguments + " --json");
    CAPTURE(arguments, run.err);
    REQUIRE(run.status == 0);
    return Json::parse(run.out);
  }

  void check_refused(const std::string& command, const std::vector<std::string>& parts) const {
    const Finished run = shell(command);
    CAPTURE(command, run.err);
    CHECK(run.status == 2);
    for (const std::string& part : parts) CHECK(contains(run.err, part));
  }
};

TEST_CASE("a plug-in's model is chosen, set, listed, counted and traced", "[plugin]") {
  const PluginWorkspace here;
  const Json usual = here.result_of("--workload tiny");
  here.write("child.json", R"({"extends": "hw/serial.json", "mac": {"bits_per_cycle": 8}})");
  const Json fast = here.result_of("--workload tiny --hardware child.json --out fast");
  CHECK(fast["output"]["token_ids"] == usual["output"]["token_ids"]);
  CHECK(contains(here.read("fast/trace.perfetto.json"), "MATMUL"));

  // In decode, each fold loads 64 rows of weights and takes a row or two of 16-bit activations.
  const Json& decode = fast["phases"]["decode"];
  const int folds = decode["counters"]["mac.folds"];
  CHECK(decode["mac_busy_cycles"] >= folds * (64 + 2));
  CHECK(decode["mac_busy_cycles"] <= folds * (64 + 4));

  const Json slow =
      here.result_of("--workload tiny --hardware child.json --set hardware.mac.bits_per_cycle=1");
  for (const char* figure : {"time_ms", "estimate_ms"})
    CHECK(slow["phases"]["prefill"][figure] > fast["phases"]["prefill"][figure]);

  here.write("stored.json", slow["hardware"].dump());
  CHECK(here.result_of("--workload tiny --hardware stored.json")["phases"] == slow["phases"]);

  for (const char* naming :
       {"--hardware child.json", "--set hardware.plugins=hw/lib/libbit_serial.so"}) {
    const std::string list = here.shell(std::string("vp_npu list ") + naming).out;
    CHECK(contains(list, "mac.model = bit_serial"));
    CHECK(contains(list, "mac.bits_per_cycle = 2"));
  }
  CHECK(here.shell("vp_npu compare --workload tiny --against-hardware child.json").status == 0);
}

TEST_CASE("every role runs from a plug-in, on the default cost formulas", "[plugin]") {
  const PluginWorkspace here;
  Json file;
  for (const char* role :
       {"command_processor", "dma", "sram", "mac", "vector", "interconnect", "dram"})
    file[role]["model"] = "copy";
  here.write("copies.json", file.dump());
  const Json copied = here.result_of(
      R"(--workload tiny --check --hardware copies.json )"
      R"(--set 'hardware.plugins=["hw/lib/libcopies.so", "hw/../hw/lib/libcopies.so"]')");
  const Json usual = here.result_of("--workload tiny");
  CHECK(copied["phases"] == usual["phases"]);
  CHECK(copied["output"] == usual["output"]);
  CHECK(copied["hardware"]["plugins"].size() == 1);
  CHECK(contains(copied["notices"].dump(),
                 "mac.model = copy has no cost formulas, so the compiler plans and estimates with "
                 "those of systolic"));
}

TEST_CASE("a stored context loads no plug-in unless the user names it again", "[plugin]") {
  const PluginWorkspace here;
  const Json run = here.result_of("--workload tiny --hardware hw/serial.json");
  here.result_of("compile --workload tiny --hardware hw/serial.json --out built");

  const Finished refused = here.shell("LD_DEBUG=files vp_npu exec built");
  CHECK(refused.status == 2);
  CHECK(contains(refused.err, "name the hardware file again with --hardware"));
  CHECK_FALSE(contains(refused.err, "dynamically loaded"));

  CHECK(here.result_of("exec built --hardware hw/serial.json")["phases"] == run["phases"]);
  here.shell("mv hw/lib moved");
  CHECK(here.result_of("exec built --set hardware.plugins=moved/libbit_serial.so")["output"] ==
        run["output"]);
}

TEST_CASE("the contract runs on a plug-in from the command line", "[plugin][contract]") {
  const PluginWorkspace here;
  const Finished kept = here.shell("vp_npu contract --hardware hw/serial.json --role mac");
  CAPTURE(kept.out, kept.err);
  CHECK(kept.status == 0);
  CHECK(contains(kept.out, "mac.model = bit_serial\n  protocol            kept\n"));

  const Finished broken = here.shell(
      "DEFECT=formula vp_npu contract --role vector --set hardware.plugins=hw/lib/libcopies.so "
      "--set hardware.vector.model=copy");
  CHECK(broken.status == 1);
  CHECK(contains(broken.out, "cost formulas       BROKEN: `ADD"));
  here.check_refused("vp_npu contract --role dram_", {"--role", "did you mean dram?"});
}

TEST_CASE("a bad plug-in gets a message that says what to change", "[plugin]") {
  const PluginWorkspace here;
  const std::string run = "vp_npu --workload tiny ";
  const auto refused = [&](const std::string& plugins, const std::vector<std::string>& parts) {
    here.write("hw/bad.json", R"({"plugins": )" + plugins + "}");
    here.check_refused(run + "--hardware hw/bad.json", parts);
  };
  refused(R"(["libgone.so"])",
          {"hw/bad.json: plugins = \"libgone.so\"", "hw/libgone.so", "correct the path"});
  refused(R"(["serial.json"])", {"cannot be loaded", "give a shared library"});
  refused(R"(["lib/libno_entry.so"])", {"no plug-in entry point", "vp_npu_plugin()"});
  refused("[1]", {"not a list of paths"});
  here.shell("cp hw/lib/libbit_serial.so hw/libsame.so");
  refused(R"(["libsame.so", "lib/libbit_serial.so"])",
          {"mac model bit_serial", "libsame.so", "rename"});

  const auto defective = [&](const std::string& defect, const std::vector<std::string>& parts) {
    here.check_refused(
        "DEFECT=" + defect + " " + run + "--set hardware.plugins=hw/lib/libcopies.so", parts);
  };
  defective("version", {"interface version 2, and this program version 1", "rebuild"});
  defective("layout", {"other headers", "rebuild"});
  defective("kernel", {"second SystemC kernel", "one shared SystemC"});
  defective("built_in_name", {"model in_order has the name of one in this program", "rename"});
  defective("twice", {"the dram model copy", "choose another"});
  defective("empty", {"no models"});

  here.check_refused(run + "--set hardware.mac.model=bit_serial", {"no such model", "\"plugins\""});
  const std::string serial = run + "--hardware hw/serial.json --set hardware.mac.";
  here.check_refused(serial + "model=bitserial", {"did you mean bit_serial?"});
  here.check_refused(serial + "bit_per_cycle=4", {"did you mean hardware.mac.bits_per_cycle?"});
  here.check_refused(serial + "bits_per_cycle=0", {"from 1 to 32"});
  here.check_refused(serial + "dataflow=os", {"bit_serial has no such parameter"});
}

}  // namespace
}  // namespace vp_npu::test

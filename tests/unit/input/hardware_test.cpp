#include <cstdlib>
#include <fstream>

#include "tests/unit/input/requests.hpp"

namespace vp_npu::test {
namespace {

class ScratchFolder {
 public:
  ScratchFolder() : path_((std::filesystem::temp_directory_path() / "vp_npu_XXXXXX").string()) {
    REQUIRE(mkdtemp(path_.data()) != nullptr);
  }
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::string write(const std::string& name, const std::string& text) const {
    std::string file = path_ + "/" + name;
    std::ofstream(file) << text;
    return file;
  }

 private:
  std::string path_;
};

bool has_dram(const Configuration& configuration, std::int64_t channels, double rate_mtps) {
  const Parameters& dram = configuration.hardware[Role::kDram].parameters;
  return dram.integer("channels") == channels && dram.real("data_rate_mtps") == Approx(rate_mtps);
}

Configuration reload(const Configuration& stored, const Words& settings = {}) {
  return reload_configuration(stored.resolved_workload, stored.resolved_hardware, "stored.json",
                              {"", "", settings}, small_catalogue());
}

TEST_CASE("The mobile preset is the default hardware", "[input]") {
  const Hardware preset = configure({}).hardware;
  const Hardware built_in =
      parse_configuration(small_workload(), "w", {}, small_catalogue()).hardware;
  CHECK(preset.name == "mobile");
  CHECK(preset.platform.values == built_in.platform.values);
  for (const Role role : kRoles) {
    CHECK(preset[role].model == built_in[role].model);
    CHECK(preset[role].parameters.values == built_in[role].parameters.values);
    for (const auto& entry : built_in[role].parameters.values) {
      CHECK(built_in.origins.count(std::string(name_of(role)) + "." + entry.first) == 1);
    }
  }
}

TEST_CASE("Later layers win, with a notice and an origin", "[input]") {
  const ScratchFolder folder;
  const std::string memory = R"("memory": {"sram_size_kb": 64, "sram_banks": 2})";
  const std::string file = folder.write("big.json", R"({"sram": {"size_kb": 128}})");

  const Hardware from_workload = configure({}, memory).hardware;
  CHECK(from_workload.sram_bytes() == 64 * kKiB);
  CHECK(from_workload.origins.at("sram.size_kb").source == "w.json");
  CHECK(from_workload.origins.at("sram.size_kb").key == "memory.sram_size_kb");

  const Configuration from_file = configure({}, memory, file);
  CHECK(from_file.hardware.sram_bytes() == 128 * kKiB);
  CHECK(from_file.hardware[Role::kSram].parameters.integer("banks") == 2);
  CHECK(from_file.workload.origins.at("memory.sram_size_kb").source == file);
  CHECK(contains(from_file.resolved_workload, R"("sram_size_kb": 128)"));
  CHECK(has_notice(from_file,
                   "sram.size_kb = 128 (big.json) overrides memory.sram_size_kb = 64 (w.json)"));

  const Words settings{"hardware.sram.size_kb=16", "memory.sram_size_kb=256"};
  CHECK(configure(settings, memory, file).hardware.sram_bytes() == 256 * kKiB);
}

TEST_CASE("A bandwidth takes the fewest channels that reach it", "[input]") {
  const std::string bandwidth = R"("memory": {"dram_bandwidth_gbps": 34})";
  const Configuration plain = configure({}, bandwidth);
  CHECK(has_dram(plain, 4, 4250));
  CHECK(plain.hardware.peak_dram_gbps() == Approx(34));
  CHECK(has_notice(plain, "4 channels of lpddr4-4266 at 4250 MT/s"));
  CHECK(has_dram(configure({"memory.dram_bandwidth_gbps=34.2"}), 4, 4275));
  CHECK(has_dram(configure({"memory.dram_bandwidth_gbps=40"}), 5, 4000));
  CHECK(has_dram(configure({"memory.dram_bandwidth_gbps=1"}), 1, 500));

  const Configuration named = configure({"hardware.dram.channels=8"}, bandwidth);
  CHECK(has_dram(named, 8, 4266));
  CHECK(has_notice(named, "overrides memory.dram_bandwidth_gbps = 34"));
  CHECK(has_dram(configure({"hardware.dram.device=lpddr5-6400"}, bandwidth), 4, 6400));
  CHECK(has_dram(configure({}, bandwidth, "mobile"), 4, 4266));
  CHECK(has_dram(configure({"memory.dram_bandwidth_gbps=68"}, bandwidth, "mobile"), 8, 4250));
}

TEST_CASE("The memory section chooses the SRAM and DRAM models", "[input]") {
  const Hardware hardware =
      configure({"hardware.dram.latency_ns=7", "memory.dram_latency_model=fixed"},
                R"("memory": {"sram_bank_conflicts": false})")
          .hardware;
  CHECK(hardware[Role::kSram].model == "ideal");
  CHECK(hardware[Role::kDram].model == "fixed");
  CHECK(hardware[Role::kDram].parameters.real("latency_ns") == 7);
  CHECK(hardware[Role::kDram].parameters.values.count("refresh") == 0);
}

TEST_CASE("A hardware file extends presets and other files", "[input]") {
  const ScratchFolder folder;
  folder.write("mobile.json", R"({"extends": "mobile", "mac": {"rows": 8, "cols": 16}})");
  const std::string child =
      folder.write("child.json", R"({"extends": "mobile.json", "mac": {"rows": 32}})");
  const Hardware hardware = configure({}, "", child).hardware;
  CHECK(hardware.name == "child");
  CHECK(hardware.mac_rows() == 32);
  CHECK(hardware.mac_cols() == 16);

  folder.write("b.json", R"({"extends": "./a.json"})");
  const std::string cycle = folder.write("a.json", R"({"extends": "b"})");
  check_refusal([&] { configure({}, "", cycle); }, "a.json extend itself");
  const std::string orphan = folder.write("c.json", R"({"extends": "mobil"})");
  check_refusal([&] { configure({}, "", orphan); }, R"(c.json: extends = "mobil": no such file)");
}

TEST_CASE("Bad hardware is refused in the user's own words", "[input]") {
  check_refusal([] { configure({}, R"("memory": {"sram_banks": 0})"); },
                "w.json: memory.sram_banks = 0: out of range");
  check_refusals({
      {{"hardware.mac.row=8"}, "did you mean hardware.mac.rows?"},
      {{"hardware.mac.model=sistolic"}, "did you mean systolic?"},
      {{"hardware.mac=8"}, "this is a section"},
      {{"hardware.clock_mhz=fast"}, "this is not a number"},
      {{"hardware.power.operating_points=100%@0.8V, fast"}, "point 1 cannot be read"},
      {{"hardware.power.operating_points=90%@0.8V"}, "the first point is not at 100%"},
      {{"hardware.power.operating_points=100%@0.8V 50%@0.9V"}, "at no higher a voltage"},
      {{"hardware.thermal.limit_c=20"}, "not above thermal.ambient_c"},
      {{"hardware.extends=mobile"}, "belongs in a hardware file"},
      {{"hardware.dram.latency_ns=7"}, "set dram.model to fixed"},
      {{"memory.sram_bank_conflicts=no"}, "write true or false"},
      {{"memory.dram_bandwidth_gbps=1000"}, "over 64 channels"},
  });
}

TEST_CASE("A resolved configuration loads again unchanged", "[input]") {
  for (const Words& settings :
       {Words{}, Words{"memory.weight_compression=int4_pack", "model.weights_seed=3"},
        Words{"model.weight_precision=int4", "model.lm_head_precision=int8"},
        Words{"memory.dram_bandwidth_gbps=23.3", "memory.sram_bank_conflicts=false"},
        Words{"memory.dram_latency_model=fixed", "hardware.dram.channels=7"}}) {
    const Configuration first = configure(settings);
    const Configuration again = reload(first);
    CHECK(again.resolved_workload == first.resolved_workload);
    CHECK(again.resolved_hardware == first.resolved_hardware);
    CHECK(again.workload.precisions.lm_head.unpacked == first.workload.precisions.lm_head.unpacked);
    CHECK(again.hardware.moves_data == first.hardware.moves_data);
    CHECK(again.notices.empty());
  }
}

TEST_CASE("Settings apply on top of a stored configuration", "[input]") {
  const Configuration stored = configure({"memory.dram_bandwidth_gbps=34", "hardware.mac.rows=8"});
  const Configuration changed =
      reload(stored, {"hardware.dram.device=lpddr5-6400", "prefill.prompt_tokens=5"});
  CHECK(has_dram(changed, 4, 6400));
  CHECK(changed.hardware.mac_rows() == 8);
  CHECK(changed.workload.prompt_tokens == 5);
  CHECK(has_dram(reload(stored, {"memory.dram_bandwidth_gbps=17"}), 2, 4250));
}

}  // namespace
}  // namespace vp_npu::test

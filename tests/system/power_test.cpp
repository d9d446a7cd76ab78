// Energy, the power limits and heat, as a user sees them.
#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/system/small_model.hpp"
#include "tests/unit/traces/trace_readers.hpp"

namespace vp_npu::test {
namespace {

using Json = nlohmann::json;

// The specification's workload, cut to a fraction of a second.
constexpr const char* kShortLlama =
    "--workload llama --set prefill.required_layers=2 --set prefill.prompt_tokens=512 "
    "--set decode.max_new_tokens=4 --set constraints.latency_target_ms=12";

Json short_llama(const std::string& settings) {
  std::string arguments = std::string(kShortLlama) + " --trace none";
  std::istringstream words(settings);
  for (std::string word; words >> word;) arguments += " --set " + word;
  return result_of(Workspace(), arguments);
}

double number(const Json& value) {
  return value.get<double>();
}

double sum_of(const Json& values, const char* key = nullptr) {
  double sum = 0;
  for (const Json& value : values) sum += number(key == nullptr ? value : value[key]);
  return sum;
}

// Of a counter in milliwatts, whose times are in microseconds.
double integral_mj(const Json& trace, const std::string& subject) {
  double energy_mj = 0;
  const Json* last = nullptr;
  for (const Json& event : trace["traceEvents"]) {
    if (event["ph"] != "C" || event["name"] != subject || !event["args"].contains("power_mw"))
      continue;
    if (last != nullptr)
      energy_mj +=
          number((*last)["args"]["power_mw"]) * (number(event["ts"]) - number((*last)["ts"])) / 1e6;
    last = &event;
  }
  return energy_mj;
}

TEST_CASE("a product's energy is its events times their coefficients") {
  const Workspace here;
  here.write("w.json", R"({"gemm": [{"m": 64, "k": 256, "n": 128, "activation_precision": "bf16",
                                     "weight_precision": "bf16", "output_precision": "bf16"}]})");
  const Json gemm = result_of(here, "--workload w.json")["phases"]["gemm"];
  const Json& parts = gemm["energy_by_component_mj"];
  const double seconds = number(gemm["time_ms"]) / 1e3;
  const double bytes = 2 * (64 * 256 + 256 * 128 + 64 * 128) +
                       number(gemm["counters"]["command_processor.fetched_bytes"]);

  CHECK(parts["mac"] == Approx(64 * 256 * 128 * 0.59e-9));
  CHECK(parts["vector"] == Approx(64 * 128 * 0.59e-9));  // the sums are converted once
  CHECK(parts["sram"] == Approx(number(gemm["events"]["sram_bytes"]) * 1.6e-9));
  CHECK(parts["dram_transfer"] == Approx(bytes * 8 * 8e-9));
  CHECK(parts["dram_activate"] == Approx(number(gemm["counters"]["dram.activates"]) * 1e-6));
  CHECK(parts["dram_background"] == Approx(150 * seconds));
  CHECK(parts["npu_static"] == Approx((20 + 4096 * 0.01 + 40 * 0.5) * seconds));
}

TEST_CASE("energy equals the sum of its parts and the integral of both traces") {
  const std::string setting = GENERATE("hardware.cores=2", "constraints.max_power_mw=900");
  const Workspace here;
  const Json result = result_of(
      here, std::string(kShortLlama) + " --out . --trace-window time=0-0.1 --set " + setting);
  const double energy_mj = result["power"]["energy_mj"];
  for (const Json& phase : result["phases"]) {
    CHECK(phase["energy_mj"] == Approx(sum_of(phase["energy_by_component_mj"])));
    CHECK(phase["energy_mj"] == Approx(sum_of(phase["operators"], "energy_mj")));
    CHECK(phase["energy_mj"] ==
          Approx(number(phase["avg_power_mw"]) * number(phase["time_ms"]) / 1e3));
  }
  const Json& decode = result["phases"]["decode"];
  CHECK(decode["energy_mj"] == Approx(sum_of(decode["token_energy_mj"])).epsilon(1e-3));
  CHECK(energy_mj == Approx(sum_of(result["phases"], "energy_mj") +
                            number(result["power"]["between_launches_mj"])));

  const Json trace = here.json("trace.perfetto.json");
  CHECK(integral_mj(trace, "total") == Approx(energy_mj).epsilon(1e-3));
  CHECK(integral_mj(trace, "npu") + integral_mj(trace, "dram") == Approx(energy_mj).epsilon(1e-3));
  CHECK(Vcd(here.read("trace.vcd")).integral("total_power_mw") / 1e12 ==
        Approx(energy_mj).epsilon(1e-3));
}

TEST_CASE("the compiler keeps a power limit without wasting it, and latency gives way") {
  const Json free = short_llama("");
  CHECK(free["constraints"]["latency_target_ms"]["met"] == true);
  CHECK(free["phases"]["decode"]["operating_point"]["dma_limit_gbps"].is_null());

  const double limit = GENERATE(400, 1500);
  const Json held = short_llama("constraints.max_power_mw=" + std::to_string(limit));
  const Json& verdicts = held["constraints"];
  CHECK(verdicts["max_power_mw"]["met"] == true);
  CHECK(verdicts["max_power_mw"]["value"] <= limit);
  CHECK(verdicts["latency_target_ms"]["met"] == false);
  CHECK(contains(verdicts["latency_target_ms"]["remedy"], "mW of max_power_mw"));
  // The DRAM alone would take 64 pJ for each of 30 bytes a nanosecond.
  const Json& decode = held["phases"]["decode"];
  CHECK(decode["bound"] == "pacing");
  CHECK(decode["operating_point"]["dma_limit_gbps"] < (limit - 150) / 64);
  CHECK(decode["avg_power_mw"] > 0.9 * limit);
  CHECK(held["phases"]["prefill"]["operating_point"]["index"] > 0);
}

TEST_CASE("the thermal budget holds for the whole device") {
  const Json result = short_llama("constraints.thermal_budget_mw=1800");
  const Json& device = result["power"]["device"];
  CHECK(result["constraints"]["thermal_budget_mw"]["value"] == device["avg_power_mw"]);
  CHECK(device["avg_power_mw"] <= 1800);
  CHECK(device["avg_power_mw"] > 1600);
  CHECK(device["avg_power_mw"] ==
        Approx(number(result["power"]["avg_power_mw"]) + 500).epsilon(0.01));
}

TEST_CASE("a limit below static power is impossible") {
  const Workspace here;
  for (const std::string limit : {"max_power_mw", "thermal_budget_mw"}) {
    const Finished run =
        here.shell("vp_npu --workload tiny --strict --set constraints." + limit + "=100");
    CHECK(run.status == 3);
    CHECK(contains(run.out, "IMPOSSIBLE"));
    const Json verdict = here.json("out/tiny/result.json")["constraints"][limit];
    CHECK(verdict["met"] == false);
    CHECK(verdict["impossible"] == true);
  }
}

TEST_CASE("min_energy saves what its latency targets allow") {
  const std::string saving =
      "constraints.prefill_tile_policy=min_energy constraints.decode_tile_policy=min_energy ";
  const Json fastest = short_llama("");
  const Json slowest = short_llama(saving + "constraints.latency_target_ms=null");
  const Json timely = short_llama(
      saving + "constraints.ttft_target_ms=" + std::to_string(1.45 * number(fastest["ttft_ms"])));
  const auto energy = [](const Json& result, const char* phase) {
    return number(result["phases"][phase]["energy_mj"]);
  };
  CHECK(timely["constraints"]["ttft_target_ms"]["met"] == true);
  CHECK(timely["constraints"]["latency_target_ms"]["met"] == true);
  CHECK(energy(timely, "prefill") < energy(fastest, "prefill"));
  CHECK(energy(slowest, "prefill") <= energy(timely, "prefill"));
  CHECK(energy(slowest, "decode") < energy(fastest, "decode"));
}

TEST_CASE("a slow operating point leaves the tokens as they are") {
  const Workspace here;
  const Json free = result_of(here, "--workload tiny");
  const Json held = result_of(here, "--workload tiny --check --set constraints.max_power_mw=260");
  CHECK(held["total_ms"] > free["total_ms"]);
  CHECK(held["constraints"]["max_power_mw"]["met"] == true);
  CHECK(held["output"]["token_ids"] == free["output"]["token_ids"]);
}

TEST_CASE("the temperature follows the heat equation, stepped through") {
  const Json result = short_llama("hardware.thermal.limit_c=33");
  const Json& heat = result["thermal"];
  const double active_w = number(result["power"]["device"]["avg_power_mw"]) / 1e3;
  const double idle_w = (number(result["power"]["least_power_mw"]) + 500) / 1e3;

  // A thermostat: it works while it is below the limit.
  constexpr int kStepsPerSecond = 100;
  double temperature_c = 25;
  double working_s = 0;  // of the last 100
  for (int step = 0; step <= 1800 * kStepsPerSecond; ++step) {
    if (step % (150 * kStepsPerSecond) == 0) {
      CHECK(heat["curve"][step / (150 * kStepsPerSecond)]["temperature_c"] ==
            Approx(temperature_c).margin(0.01));
    }
    const bool works = temperature_c < 33;
    if (works && step > 1700 * kStepsPerSecond) working_s += 1.0 / kStepsPerSecond;
    temperature_c +=
        ((works ? active_w : idle_w) - (temperature_c - 25) / 4.5) / 150 / kStepsPerSecond;
  }
  CHECK(working_s < 90);
  CHECK(heat["sustained_tokens_per_s"] ==
        Approx(working_s / 100 * 4e3 / number(result["total_ms"])).epsilon(0.01));
}

}  // namespace
}  // namespace vp_npu::test

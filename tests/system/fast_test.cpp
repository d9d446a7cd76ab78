// --fast against the exact run.
#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/system/small_model.hpp"

namespace vp_npu::test {
namespace {

using Json = nlohmann::json;

// A layer takes about 0.3 ms a token.
const std::string kModel =
    "--workload tiny --trace none --set model.weights_seed=null --set model.num_layers=12"
    " --set model.hidden_dim=1024 --set model.num_heads=8 --set model.num_kv_heads=8"
    " --set model.ffn_dim=2048 --set model.vocab_size=2000 --set prefill.max_seq_len=200"
    " --set prefill.prompt_tokens=200 --set decode.max_new_tokens=100";

void check_close(const Json& fast, const Json& exact, const std::string& pointer) {
  CAPTURE(pointer);
  const Json::json_pointer place(pointer);
  CHECK(fast.at(place).get<double>() == Approx(exact.at(place).get<double>()).epsilon(0.01));
}

// Gives the share of the commands that were simulated.
double check_against_exact(const std::vector<std::string>& settings) {
  const Workspace here;
  std::string arguments = kModel;
  for (const std::string& setting : settings) arguments += " --set " + setting;
  CAPTURE(settings);
  const Json exact = result_of(here, arguments);
  const Json fast = result_of(here, arguments + " --fast");
  CHECK(fast["mode"] == "timing, extrapolated");
  for (const char* key : {"/ttft_ms", "/total_ms", "/power/energy_mj", "/power/peak_power_mw"})
    check_close(fast, exact, key);
  for (const std::string phase : {"/phases/prefill/", "/phases/decode/"}) {
    for (const char* key : {"tokens", "time_ms", "commands", "instructions", "macs", "energy_mj",
                            "dram_read_bytes", "dram_write_bytes", "stalls/mac/busy_ms",
                            "sram_peak_bytes", "counters/command_processor.fetched_bytes"}) {
      if (exact.contains(Json::json_pointer(phase + key))) check_close(fast, exact, phase + key);
    }
  }
  const std::size_t steps = exact["phases"]["decode"]["token_ms"].size();
  REQUIRE(fast["phases"]["decode"]["token_ms"].size() == steps);
  for (std::size_t step = 0; step < steps; ++step)
    check_close(fast, exact, "/phases/decode/token_ms/" + std::to_string(step));
  return fast["extrapolation"]["simulated_share"];
}

TEST_CASE("fast: it comes within 1% from a small part of the commands") {
  CHECK(check_against_exact({"model.num_layers=32"}) < 0.15);
}

TEST_CASE("fast: one layer stands for all if they are long") {
  CHECK(check_against_exact({"hardware.clock_mhz=10", "decode.max_new_tokens=30"}) < 0.15);
}

TEST_CASE("fast: it follows chunks, windows, batches and chosen layers") {
  check_against_exact({"prefill.chunk_tokens=16", "prefill.attention.mode=sliding_window",
                       "prefill.attention.window=230", "prefill.attention.full_every=3"});
  check_against_exact(
      {"decode.batch=3", "decode.max_new_tokens=30", "prefill.required_layers=[1,2,3,5,8,9,11]"});
  check_against_exact(
      {"memory.kv_cache_layout=smart_mask", "prefill.chunk_tokens=16", "decode.max_new_tokens=30"});
}

TEST_CASE("fast: it works with cores, a weight cache, a power limit and swapped models") {
  const std::string few = "decode.max_new_tokens=24";
  check_against_exact({few, "hardware.cores=2", "hardware.weight_cache.size_kb=16384"});
  check_against_exact({few, "constraints.max_power_mw=1200"});
  check_against_exact({few, "hardware.mac.model=adder_tree", "hardware.dram.model=fixed"});
}

TEST_CASE("fast: it works over the at transport") {
  check_against_exact({"hardware.transport=at", "model.num_layers=5", "decode.max_new_tokens=1",
                       "prefill.prompt_tokens=8"});
}

TEST_CASE("fast: a run that is too short to sample costs little more than the exact one") {
  CHECK(check_against_exact({"model.hidden_dim=512", "model.ffn_dim=512", "model.num_layers=8",
                             "prefill.prompt_tokens=16", "decode.max_new_tokens=16"}) < 1.1);
}

TEST_CASE("fast: it computes no values, and says when it has nothing to skip") {
  const Workspace here;
  const Finished refused = here.shell("vp_npu --workload tiny --fast");
  CHECK(refused.status == 2);
  CHECK(contains(refused.err, "cannot compute values"));
  const Json gemm = result_of(here, "--workload gemm --fast");
  CHECK(gemm["mode"] == "timing, exact");
  CHECK(contains(gemm["notices"].dump(), "--fast simulates everything"));
}

}  // namespace
}  // namespace vp_npu::test

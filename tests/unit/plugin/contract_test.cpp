#include "include/vp_npu/contract.hpp"

#include "include/vp_npu/hardware.hpp"
#include "models/npu/builtin_models.hpp"
#include "tests/support/catch.hpp"
#include "tests/unit/plugin/planted_models.hpp"

namespace vp_npu::test {
namespace {

// A line "CLAUSE: DETAIL" for each clause that has the verdict.
std::string clauses_with(ClauseVerdict verdict, const std::vector<ClauseResult>& results) {
  std::string lines;
  for (const ClauseResult& result : results) {
    if (result.verdict == verdict) lines += result.clause + ": " + result.detail + "\n";
  }
  return lines;
}

std::vector<ClauseResult> results_of(const std::string& role, std::vector<std::string> settings) {
  for (std::string& setting : settings) setting.insert(0, role + ".");
  const Registry registry = with_planted_models();
  return check_contract(role, HardwareDescription::load("mobile", {settings, false, &registry}));
}

void check_kept(const std::string& role, const std::vector<std::string>& settings) {
  const std::string broken = clauses_with(ClauseVerdict::kBroken, results_of(role, settings));
  CAPTURE(role, settings, broken);
  CHECK(broken.empty());
}

TEST_CASE("Every built-in model keeps its role's contract", "[contract]") {
  for (const ModelInfo& model : builtin_models().catalogue()) {
    CHECK(model.has_cost_formulas);
    check_kept(std::string(name_of(model.role)), {"model=" + model.name});
  }
}

TEST_CASE("The contract holds far from the default parameters", "[contract]") {
  check_kept("mac", {"dataflow=os", "rows=5", "cols=300", "overlap_weight_load=false"});
  check_kept("sram", {"size_kb=8", "banks=1", "bank_bytes_per_cycle=4"});
  check_kept("dram", {"device=lpddr5-6400", "channels=1", "refresh=per_bank"});
  check_kept("command_processor", {"queue_depth=1", "issue_cycles=50"});
}

TEST_CASE("The planted models keep the contract without their flaws", "[contract]") {
  for (const char* role : {"mac", "vector", "dma", "sram", "interconnect", "dram"})
    check_kept(role, {"model=planted"});
  CHECK(clauses_with(ClauseVerdict::kSkipped, results_of("vector", {"model=planted"})) ==
        "cost formulas: the model has none\n");
}

TEST_CASE("The contract finds each planted flaw", "[contract]") {
  const auto found = [](const std::string& role, const std::string& flaw,
                        const std::vector<std::string>& parts) {
    const std::string broken =
        clauses_with(ClauseVerdict::kBroken, results_of(role, {"model=planted", "flaw=" + flaw}));
    CAPTURE(role, flaw, broken);
    for (const std::string& part : parts) CHECK(contains(broken, part));
  };
  found("mac", "low_peak", {"protocol: ", "at peak_macs_per_cycle it needs"});
  found("mac", "crashes", {"values: the simulation crashed"});
  found("mac", "never_accumulates", {"values: an int8 MATMUL with scales, accumulate"});
  found("mac", "ignores_scales", {"values: ", "inference: a logit is"});
  found("mac", "sees_values", {"time without data: ", "inference: the run took"});
  found("mac", "sees_host", {"determinism: "});
  found("mac", "outruns_formula", {"cost formulas: `MATMUL"});
  found("vector", "wraps", {"monotonic time: `ADD rows=4 cols=2048"});
  found("dma", "hidden_setup", {"cost formulas: `LOAD"});
  found("sram", "waits", {"protocol: the SRAM waited"});
  found("sram", "hurries_engines", {"protocol: ", "its engine alone needs"});
  found("interconnect", "loses_indices", {"values: a three-dimensional GATHER"});
  found("interconnect", "hides_errors", {"protocol: a read past", "faults: `LOAD"});
  found("dram", "drops_delay", {"protocol: a read that arrived"});
  found("dram", "unshared", {"protocol: 4 reads at once"});
  found("command_processor", "runs_nothing", {"protocol: ", "faults: ", "values: ", "inference: "});
  found("command_processor", "never_finishes", {"values: ", "the host waited for the NPU"});
}

}  // namespace
}  // namespace vp_npu::test

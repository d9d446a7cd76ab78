#include "compiler/artefacts/planned_result.hpp"

#include <nlohmann/json.hpp>

#include "models/arch/result_format.hpp"

namespace vp_npu {
namespace {

using Result = nlohmann::ordered_json;

Result footprint(const DramPlan& dram) {
  return {{"weights_bytes", dram[RegionId::kWeights].bytes},
          {"kv_bytes", dram[RegionId::kKvCache].bytes},
          {"activations_bytes", dram[RegionId::kActivations].bytes},
          {"total_bytes", dram.bytes()}};
}

}  // namespace

Result describe_compiled(const Configuration& configuration, const Context& context) {
  Result result{{"format", kResultFormat},
                {"mode", mode_of(configuration.hardware)},
                {"notices", configuration.notices},
                {"footprint", footprint(context.dram)},
                {"workload", Result::parse(configuration.resolved_workload)},
                {"hardware", Result::parse(configuration.resolved_hardware)},
                {"peak_dram_gbps", configuration.hardware.peak_dram_gbps()}};
  for (const CompiledPhase& phase : context.phases) {
    result["phases"][phase.name] = {
        {"tokens", configuration.workload.is_gemm() ? Result()
                                                    : Result(phase.tokens(configuration.workload))},
        {"estimate_ms", phase.estimate_ms ? Result(*phase.estimate_ms) : Result()},
        {"stream_bytes", phase.stream.size()}};
  }
  return result;
}

}  // namespace vp_npu

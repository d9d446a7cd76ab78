#include "compiler/artefacts/planned_result.hpp"

#include <nlohmann/json.hpp>

#include "compiler/graph_file/description.hpp"
#include "models/arch/result_format.hpp"

namespace vp_npu {
namespace {

using Result = nlohmann::ordered_json;

Result footprint(const Context& context) {
  const DramPlan& dram = context.dram;
  const auto both = [&](RegionId region) {
    return dram[region].bytes + (context.draft ? context.draft->dram[region].bytes : 0);
  };
  return {{"weights_bytes", dram[RegionId::kWeights].bytes},
          {"kv_bytes", both(RegionId::kKvCache) + both(RegionId::kCrossCache)},
          {"kv_location", context.cache.in_sram ? "sram" : "dram"},
          {"activations_bytes", both(RegionId::kActivations)},
          {"total_bytes", dram.bytes()}};
}

// The estimate knows of no other executor, of no overlap between stages, and not which proposals
// the model will accept.
bool is_estimated(const CompiledPhase& phase, const Workload& workload) {
  const bool hangs_on_tokens = workload.speculation && workload.has_weights;
  return workload.gpu_layers.value_or(0) == 0 && workload.placement.empty() &&
         (phase.name != "decode" || (workload.pipeline_stages == 1 && !hangs_on_tokens));
}

}  // namespace

Result describe_compiled(const Configuration& configuration, const Context& context) {
  Result result{{"format", kResultFormat},
                {"mode", mode_of(configuration.hardware)},
                {"notices", configuration.notices},
                {"footprint", footprint(context)},
                {"workload", Result::parse(configuration.resolved_workload)},
                {"hardware", Result::parse(configuration.resolved_hardware)},
                {"peak_dram_gbps", configuration.hardware.peak_dram_gbps()}};
  if (const auto& graph = configuration.workload.graph) {
    result["graph"] = {{"operators", graph->main.nodes.size() +
                                         (graph->encoder ? graph->encoder->nodes.size() : 0)},
                       {"layers", configuration.workload.model.layers}};
  }
  for (const CompiledPhase& phase : context.phases) {
    result["phases"][phase.name] = {
        {"tokens", phase.name == "gemm" ? Result() : Result(phase.tokens(configuration.workload))},
        {"estimate_ms", phase.estimate_ms && is_estimated(phase, configuration.workload)
                            ? Result(*phase.estimate_ms)
                            : Result()},
        {"stream_bytes", phase.stream.size()}};
  }
  return result;
}

}  // namespace vp_npu

#include "compiler/helper_streams.hpp"

#include <fmt/core.h>

#include "compiler/graph/placement.hpp"
#include "compiler/memory/sram_plan.hpp"
#include "compiler/schedule/phase_schedule.hpp"
#include "models/arch/gpu.hpp"

namespace vp_npu {
namespace {

// The two share the NPU's pinned activations and the place of a passing cache, and no other bytes.
void share_region(const Graph& graph, ActivationPlan& npu, ActivationPlan& helper) {
  for (std::size_t index = 0; index < helper.placements.size(); ++index) {
    const Activation& activation = graph.activations[index];
    Placement& placement = helper.placements[index];
    if (activation.is_pinned && activation.cols != 0) {
      placement = npu.placements[index];
    } else if (placement.space == Space::kSystem) {
      placement.offset += npu.dram_bytes;
    }
  }
  helper.passing_cache_offset = npu.passing_cache_offset;
  npu.dram_bytes += helper.dram_bytes;
}

}  // namespace

CompiledPhase compile_helper_stream(Executor executor, const Graph& graph, const Target& npu,
                                    PhasePlan& caller) {
  const bool is_gpu = executor == Executor::kGpu;
  const Hardware hardware = is_gpu ? gpu_hardware(npu.hardware) : host_hardware(npu.hardware);
  const CostModel costs = gpu_costs(hardware, npu.costs);
  const Target helper{graph, npu.weights, hardware, costs};

  Phase phase = caller.phase;
  phase.cores = 1;
  std::optional<PhasePlan> plan = search_tilings(helper, phase);
  if (!plan) {
    throw InputError(npu.hardware.origins.at(hardware.name + ".local_kb"),
                     "this is too small for the model's smallest tiles",
                     fmt::format("give it at least {} KB",
                                 ceil_div(sufficient_sram_bytes(helper, phase), kKiB)));
  }
  plan_sram(*plan);
  share_region(npu.graph, caller.activations, plan->activations);
  Stream stream = schedule_phase(helper, *plan);
  stream.entries.front().name.insert(0, prefix_of(executor));
  return {stream.entries.front().name, encode(stream), phase.pass_tokens};
}

}  // namespace vp_npu

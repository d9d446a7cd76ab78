#include "compiler/gpu_streams.hpp"

#include <fmt/core.h>

#include "compiler/graph/hand_over.hpp"
#include "compiler/memory/sram_plan.hpp"
#include "compiler/schedule/phase_schedule.hpp"
#include "models/arch/gpu.hpp"

namespace vp_npu {
namespace {

// The two share the place of the hand-over, and no other bytes.
void share_region(ActivationPlan& npu, ActivationPlan& gpu) {
  for (Placement& placement : gpu.placements) {
    if (placement.space == Space::kSystem) placement.offset += npu.dram_bytes;
  }
  gpu.placements.back() = npu.placements.back();
  gpu.passing_cache_offset += npu.dram_bytes;
  npu.dram_bytes += gpu.dram_bytes;
}

}  // namespace

std::vector<CompiledPhase> compile_gpu_streams(const Target& npu, std::vector<PhasePlan>& plans) {
  const Graph graph = served_part(npu.graph);
  const Hardware hardware = gpu_hardware(npu.hardware);
  const CostModel costs = gpu_costs(hardware, npu.costs);
  const Target gpu{graph, npu.weights, hardware, costs};

  std::vector<CompiledPhase> streams;
  for (PhasePlan& caller : plans) {
    Phase phase = caller.phase;
    phase.cores = 1;
    std::optional<PhasePlan> plan = search_tilings(gpu, phase);
    if (!plan) {
      throw InputError(
          npu.hardware.origins.at("gpu.local_kb"),
          "this is too small for the model's smallest tiles",
          fmt::format("give it at least {} KB", ceil_div(sufficient_sram_bytes(gpu, phase), kKiB)));
    }
    plan_sram(*plan);
    share_region(caller.activations, plan->activations);
    Stream stream = schedule_phase(gpu, *plan);
    stream.entries.front().name.insert(0, "gpu_");
    streams.push_back({stream.entries.front().name, encode(stream), phase.pass_tokens});
  }
  return streams;
}

}  // namespace vp_npu

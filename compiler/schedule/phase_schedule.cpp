#include "compiler/schedule/phase_schedule.hpp"

#include "compiler/memory/weight_cache.hpp"
#include "compiler/schedule/section_schedule.hpp"

namespace vp_npu {

Stream schedule_phase(const Target& target, const PhasePlan& plan) {
  const std::int64_t cores = plan.cores * plan.phase.stages;
  Stream stream{static_cast<std::uint32_t>(cores),
                static_cast<std::uint32_t>(plan.sram_bytes),
                static_cast<std::uint32_t>(target.hardware.dma_engines()),
                {"control"},
                {{plan.phase.name()}}};
  const std::int64_t cache_bytes = target.hardware.weight_cache_bytes();
  stream.weight_cache_bytes =
      pinned_weights(target.graph, target.weights, plan.phase, cache_bytes).count;
  for (std::size_t op = 0; op < plan.tilings.size(); ++op) {
    if (!plan.tilings[op].is_absorbed) stream.operators.push_back(target.graph.operators[op].name);
    if (plan.tilings[op].caches_weights) stream.weight_cache_bytes = cache_bytes;
  }
  for (std::int64_t core = 0; core < cores; ++core)
    stream.entries.front().sections.push_back({SectionSchedule(target, plan, core).build()});
  return stream;
}

}  // namespace vp_npu

#include "compiler/compiler.hpp"

#include <numeric>

#include "compiler/emit/taps.hpp"
#include "compiler/graph/transformer.hpp"
#include "compiler/memory/dram_plan.hpp"
#include "compiler/memory/sram_plan.hpp"
#include "compiler/schedule/phase_schedule.hpp"

namespace vp_npu {
namespace {

// Longer passes reuse weights no better, and their activations take more DRAM.
constexpr std::int64_t kLongestChosenChunk = 4096;
constexpr std::int64_t kLongestChunkOfLogits = 256;

std::vector<Phase> phases_of(const Workload& workload) {
  const std::int64_t prompt = workload.prompt_tokens;
  const std::int64_t longest = workload.all_logits ? kLongestChunkOfLogits : kLongestChosenChunk;
  const std::int64_t chunk = workload.chunk_tokens != 0
                                 ? workload.chunk_tokens
                                 : ceil_div(prompt, ceil_div(prompt, longest));
  std::vector<Phase> phases{{PhaseKind::kPrefill, workload.prefill_policy, 0, prompt, chunk}};
  if (workload.max_new_tokens > 0)
    phases.push_back(
        {PhaseKind::kDecode, workload.decode_policy, prompt, workload.max_new_tokens, 1});
  return phases;
}

}  // namespace

Compilation compile(const Workload& workload, const Hardware& hardware, const CostModel& costs) {
  Compilation result{build_transformer(workload)};
  check_model_fits(result.graph, workload, hardware);
  result.weights = plan_weight_image(result.graph, hardware.mac_rows());
  const Target target{result.graph, result.weights, hardware, costs};

  for (const Phase& phase : phases_of(workload)) {
    PhasePlan& plan = result.plans.emplace_back(search_tilings(target, phase));
    plan_sram(plan);
    const Stream& stream = result.streams.emplace_back(schedule_phase(target, plan));
    result.context.phases.push_back(
        {phase.name(), encode(stream), phase.pass_tokens,
         std::accumulate(plan.estimates_ms.begin(), plan.estimates_ms.end(), 0.0)});
    result.context.phases.back().taps = list_taps(result.graph, plan);
  }
  result.context.cache = result.graph.cache;
  plan_dram(target, result.plans, workload.max_seq_len, result.context);
  check_context_fits(result.context, workload, hardware);
  return result;
}

}  // namespace vp_npu

#include "compiler/compiler.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <numeric>

#include "compiler/emit/taps.hpp"
#include "compiler/gpu_streams.hpp"
#include "compiler/graph/fusion.hpp"
#include "compiler/graph/gemms.hpp"
#include "compiler/graph/hand_over.hpp"
#include "compiler/graph/transformer.hpp"
#include "compiler/memory/cache_layout.hpp"
#include "compiler/memory/dram_plan.hpp"
#include "compiler/memory/sram_plan.hpp"
#include "compiler/schedule/phase_schedule.hpp"

namespace vp_npu {
namespace {

// Longer passes reuse weights no better, and their activations take more DRAM.
constexpr std::int64_t kLongestChosenChunk = 4096;
constexpr std::int64_t kLongestChunkOfLogits = 256;
constexpr std::int64_t kShortestChosenChunk = 128;
constexpr double kWorthChunking = 0.98;

std::vector<Phase> phases_of(const Workload& workload) {
  if (workload.is_gemm())
    return {{PhaseKind::kGemm, workload.prefill_policy, 0, 1, 1, 1, workload.cores}};
  const std::int64_t prompt = workload.prompt_tokens;
  const std::int64_t longest = workload.all_logits ? kLongestChunkOfLogits : kLongestChosenChunk;
  const std::int64_t chunk =
      workload.chunk_tokens != 0 ? workload.chunk_tokens : evened(prompt, longest);
  const std::int64_t padded = workload.smart_mask ? round_up(prompt, chunk) : prompt;
  std::vector<Phase> phases{
      {PhaseKind::kPrefill, workload.prefill_policy, 0, padded, chunk, 1, workload.cores}};
  if (workload.max_new_tokens > 0) {
    phases.push_back({PhaseKind::kDecode, workload.decode_policy, prompt, workload.max_new_tokens,
                      1, workload.batch, workload.cores});
  }
  return phases;
}

// Shorter passes read the weights more often, but may keep their activations in SRAM.
std::optional<PhasePlan> plan_phase(const Target& target, const Workload& workload, Phase phase) {
  std::optional<PhasePlan> best = search_tilings(target, phase);
  if (!best || phase.kind != PhaseKind::kPrefill || workload.chunk_tokens != 0) return best;
  const std::int64_t token_bytes =
      bytes_of(workload.precisions.activations, workload.model.hidden_dim);
  const std::int64_t fitting = target.hardware.sram_bytes() / token_bytes;
  for (std::int64_t longest = fitting * target.hardware.cores() / 2;
       longest >= std::max<std::int64_t>(1, fitting / 8); longest /= 2) {
    if (longest < kShortestChosenChunk || longest >= phase.pass_tokens) continue;
    phase.pass_tokens = evened(phase.tokens, longest);
    const std::optional<PhasePlan> plan = search_tilings(target, phase);
    if (plan && plan->score < kWorthChunking * best->score) best = plan;
  }
  return best;
}

// Empty unless every phase fits.
std::vector<PhasePlan> plan_phases(const Target& target, const Workload& workload) {
  std::vector<PhasePlan> plans;
  for (const Phase& phase : phases_of(workload)) {
    const std::optional<PhasePlan> plan = plan_phase(target, workload, phase);
    if (!plan) return {};
    plan_sram(plans.emplace_back(*plan));
  }
  return plans;
}

// Sets the result's graph and plans. False if the SRAM is too small.
bool plan_graph(const Graph& plain, const Workload& workload, const Hardware& hardware,
                const CostModel& costs, Compilation& result) {
  const auto fits = [&](const Graph& graph) {
    result.graph = workload.gpu_layers ? with_hand_over(graph) : graph;
    result.plans = plan_phases({result.graph, result.weights, hardware, costs}, workload);
    return !result.plans.empty();
  };
  // The plain graph's smallest tiles need not hold whole heads.
  return (workload.fuses && fits(fused(plain))) || fits(plain);
}

// Likewise, with the tiles in what the cache leaves of the SRAM.
bool plan_around_cache(Graph plain, const Workload& workload, Hardware hardware,
                       const CostModel& costs, Compilation& result) {
  const std::int64_t left_kb =
      (hardware.sram_bytes() - plain.cache.sequences * sequence_cache_bytes(plain)) / kKiB;
  if (left_kb <= 0 || !plain.cache.is_kept || plain.cache.needs_zeros()) return false;
  plain.cache.in_sram = true;
  hardware[Role::kSram].parameters.values["size_kb"] = left_kb;
  return plan_graph(plain, workload, hardware, costs, result);
}

[[noreturn]] void refuse_sram(const Target& target, const Workload& workload) {
  std::int64_t bytes = 0;
  for (const Phase& phase : phases_of(workload))
    bytes = std::max(bytes, sufficient_sram_bytes(target, phase));
  throw InputError(target.hardware.origins.at("sram.size_kb"),
                   "the SRAM is too small for this model's smallest tiles",
                   fmt::format("give it at least {} KB", ceil_div(bytes, kKiB)));
}

}  // namespace

Compilation compile(const Workload& workload, const Hardware& hardware, const CostModel& costs) {
  const Graph plain = workload.is_gemm() ? build_gemms(workload) : build_transformer(workload);
  check_model_fits(plain, workload, hardware);
  Compilation result{{}, plan_weight_image(plain, hardware.mac_rows())};
  const Target target{result.graph, result.weights, hardware, costs};
  if (!(workload.prefers_sram_cache &&
        plan_around_cache(plain, workload, hardware, costs, result)) &&
      !plan_graph(plain, workload, hardware, costs, result)) {
    refuse_sram(target, workload);
  }
  if (workload.gpu_layers) result.context.gpu_phases = compile_gpu_streams(target, result.plans);

  for (const PhasePlan& plan : result.plans) {
    const Phase& phase = plan.phase;
    const Stream& stream = result.streams.emplace_back(schedule_phase(target, plan));
    result.context.phases.push_back(
        {phase.name(), encode(stream), phase.pass_tokens,
         std::accumulate(plan.estimates_ms.begin(), plan.estimates_ms.end(), 0.0) * workload.batch /
             phase.sequences});
    result.context.phases.back().taps = list_taps(result.graph, plan);
  }
  result.mac_cols = hardware.mac_cols();
  result.context.cache = result.graph.cache;
  plan_dram(target, result.plans, workload.max_seq_len, result.context);
  check_context_fits(result.context, workload, hardware);
  return result;
}

}  // namespace vp_npu

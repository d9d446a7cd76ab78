#include "compiler/compiler.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <numeric>
#include <utility>

#include "compiler/emit/taps.hpp"
#include "compiler/graph/fusion.hpp"
#include "compiler/graph/gemms.hpp"
#include "compiler/graph/hand_over.hpp"
#include "compiler/graph/placement.hpp"
#include "compiler/graph/speech_encoder.hpp"
#include "compiler/graph/transformer.hpp"
#include "compiler/graph_file/description.hpp"
#include "compiler/graph_file/lowering.hpp"
#include "compiler/helper_streams.hpp"
#include "compiler/memory/cache_layout.hpp"
#include "compiler/memory/dram_plan.hpp"
#include "compiler/memory/sram_plan.hpp"
#include "compiler/power/power_plan.hpp"
#include "compiler/schedule/phase_schedule.hpp"
#include "compiler/speculation.hpp"
#include "compiler/workload/draft_section.hpp"
#include "compiler/workload/special_tokens.hpp"
#include "models/arch/limits.hpp"

namespace vp_npu {
namespace {

// Longer passes reuse weights no better, and their activations take more DRAM.
constexpr std::int64_t kLongestChosenChunk = 4096;
constexpr std::int64_t kLongestChunkOfLogits = 256;
constexpr std::int64_t kShortestChosenChunk = 128;
constexpr double kWorthChunking = 0.98;

// A pipeline takes the fewest equal groups of whole streams that give each stage one.
Phase decode_phase(const Workload& workload, const Hardware& hardware) {
  Phase phase{PhaseKind::kDecode,
              workload.decode_policy,
              workload.prompt_tokens,
              workload.max_new_tokens,
              1,
              workload.sequences(),
              workload.cores};
  if (workload.pipeline_stages == 1) return phase;
  phase.stages = workload.pipeline_stages;
  phase.groups = std::min(phase.stages, workload.batch);
  while (workload.batch % phase.groups != 0) ++phase.groups;
  phase.sequences /= phase.groups;
  if (phase.cores == 0) phase.cores = hardware.cores() / phase.stages;
  return phase;
}

// Every position attends to every other, so all are one pass.
Phase encoder_phase(const Workload& workload, std::int64_t positions) {
  return {PhaseKind::kEncoder, workload.prefill_policy, 0, positions, positions, 1, workload.cores};
}

Graph main_graph(const Workload& workload) {
  if (workload.graph) return graph_file::lower_main(workload);
  return workload.is_gemm() ? build_gemms(workload) : build_transformer(workload);
}

std::vector<Phase> phases_of(const Workload& workload, const Hardware& hardware) {
  if (!workload.has_tokens) {
    const std::int64_t rows = workload.graph ? workload.graph->main.rows : 0;
    if (rows != 0) return {encoder_phase(workload, rows)};
    return {{PhaseKind::kGemm, workload.prefill_policy, 0, 1, 1, 1, workload.cores}};
  }
  const std::int64_t prompt = workload.prompt_tokens;
  const std::int64_t longest = workload.all_logits ? kLongestChunkOfLogits : kLongestChosenChunk;
  const std::int64_t chunk =
      workload.chunk_tokens != 0 ? workload.chunk_tokens : evened(prompt, longest);
  const std::int64_t padded = workload.smart_mask ? round_up(prompt, chunk) : prompt;
  std::vector<Phase> phases{
      {PhaseKind::kPrefill, workload.prefill_policy, 0, padded, chunk, 1, workload.cores}};
  if (workload.max_new_tokens > 0) phases.push_back(decode_phase(workload, hardware));
  if (workload.speculation || workload.is_draft) phases.push_back(verify_phase(workload));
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
std::vector<PhasePlan> plan_phases(const Target& target, const Workload& workload,
                                   const std::vector<Phase>& phases) {
  std::vector<PhasePlan> plans;
  for (const Phase& phase : phases) {
    const std::optional<PhasePlan> plan = plan_phase(target, workload, phase);
    if (!plan) return {};
    plan_sram(plans.emplace_back(*plan));
  }
  return plans;
}

// How often a run takes a phase as it was planned.
double runs_of(const Phase& phase, const Workload& workload) {
  const std::int64_t windows = workload.speech ? workload.speech->windows() : 1;
  if (phase.generates()) return static_cast<double>(windows);
  const bool detects = workload.speech && workload.speech->detects_language() && !phase.encodes();
  return static_cast<double>(workload.batch * (windows + (detects ? 1 : 0)));
}

double estimate_ms(const PhasePlan& plan, const Workload& workload) {
  return std::accumulate(plan.estimates_ms.begin(), plan.estimates_ms.end(), 0.0) *
         runs_of(plan.phase, workload);
}

class Compiler {
 public:
  Compiler(const Workload& workload, const Hardware& hardware, const CostModel& costs)
      : workload_(workload), hardware_(hardware), costs_(costs) {}

  Compilation run() && {
    plan(result_, main_graph(workload_), phases_of(workload_, hardware_));
    if (workload_.speech) plan_encoder(*workload_.speech);
    if (wanted_sram_bytes_ != 0) {
      throw InputError(hardware_.origins.at("sram.size_kb"),
                       "the SRAM is too small for this model's smallest tiles",
                       fmt::format("give it at least {} KB", ceil_div(wanted_sram_bytes_, kKiB)));
    }
    check_duration();
    fit_power();
    check_duration();  // a limit on power may have slowed it
    for (PhasePlan& plan : result_.plans) schedule(plan);

    result_.mac_cols = hardware_.mac_cols();
    result_.context.cache = result_.graph.cache;
    result_.context.logit_tokens = logit_tokens(workload_);
    plan_dram(target_of(result_), result_.plans, workload_.max_seq_len, result_.weight_bytes(),
              result_.context);
    result_.context.ends = list_ends(result_.graph, result_.plans.front());
    if (workload_.speculation)
      add_draft(Compiler(draft_workload(workload_), hardware_, costs_).run(), workload_, result_);
    check_context_fits(result_.context, workload_, hardware_);
    return std::move(result_);
  }

 private:
  Target target_of(const Network& network) const {
    return {network.graph, network.weights, hardware_, costs_};
  }

  void plan(Network& network, const Graph& plain, const std::vector<Phase>& phases) {
    check_model_fits(plain, workload_, hardware_);
    network.weights = plan_weight_image(plain, hardware_.mac_rows());
    if (plan_around_cache(network, plain, phases) || plan_graph(network, plain, phases, hardware_))
      return;
    for (const Phase& phase : phases) {
      wanted_sram_bytes_ =
          std::max(wanted_sram_bytes_, sufficient_sram_bytes(target_of(network), phase));
    }
  }

  // Puts the phases before those that are planned already. False if the SRAM is too small.
  bool plan_graph(Network& network, const Graph& plain, const std::vector<Phase>& phases,
                  const Hardware& hardware) {
    const auto fits = [&](const Graph& graph) {
      share_out(graph, phases.front(), network);
      const std::vector<PhasePlan> plans =
          plan_phases({network.graph, network.weights, hardware, costs_}, workload_, phases);
      result_.plans.insert(result_.plans.begin(), plans.begin(), plans.end());
      return !plans.empty();
    };
    // The plain graph's smallest tiles need not hold whole heads.
    return (workload_.fuses && fits(fused(plain))) || fits(plain);
  }

  // Likewise, with the tiles in what the cache leaves of the SRAM.
  bool plan_around_cache(Network& network, Graph plain, const std::vector<Phase>& phases) {
    if (!workload_.prefers_sram_cache || !workload_.may_cache_in_sram()) return false;
    const std::int64_t left_kb =
        (hardware_.sram_bytes() - plain.cache.sequences * sequence_cache_bytes(plain)) / kKiB;
    if (left_kb <= 0 || !plain.cache.is_kept || plain.cache.needs_zeros()) return false;
    plain.cache.in_sram = true;
    beside_cache_ = hardware_;
    beside_cache_[Role::kSram].parameters.values["size_kb"] = left_kb;
    return plan_graph(network, plain, phases, beside_cache_);
  }

  void check_duration() const {
    constexpr double kDayMs = 24 * 3600e3;
    double days = 0;
    for (const PhasePlan& plan : result_.plans) days += estimate_ms(plan, workload_) / kDayMs;
    if (days <= kMaxEstimatedDays) return;
    throw InputError(
        {workload_.origins.at("name").source},
        fmt::format("the run would take {:.3g} days on this hardware, over the limit of {} days",
                    days, kMaxEstimatedDays),
        "use a smaller model, fewer tokens or faster hardware");
  }

  void fit_power() {
    std::vector<PlannedPhase> phases;
    for (PhasePlan& plan : result_.plans) {
      const Network& network = result_.network_of(plan.phase);
      const Hardware& hardware = network.graph.cache.in_sram ? beside_cache_ : hardware_;
      // Beside a draft, plain decoding only serves for comparison.
      const bool is_idle = workload_.speculation && plan.phase.decodes();
      phases.push_back({{network.graph, network.weights, hardware, costs_},
                        plan,
                        is_idle ? 0 : runs_of(plan.phase, workload_)});
    }
    plan_power(phases, workload_.constraints, hardware_);
  }

  // Sets the network's graphs. An encoder's layers all stay together.
  void share_out(const Graph& graph, const Phase& phase, Network& network) const {
    DividedGraph parts = divided(graph, workload_.placement);
    if (!phase.encodes() && workload_.gpu_layers) {
      parts.npu = with_hand_over(graph);
      parts.helpers[Executor::kGpu] = served_part(parts.npu);
    } else if (!phase.encodes() && workload_.pipeline_stages > 1) {
      parts.npu = with_passage(graph, "stage_send", "stage_receive");
    }
    network.graph = std::move(parts.npu);
    network.helper_graphs = std::move(parts.helpers);
  }

  void plan_encoder(const Speech& speech) {
    speech_prompt(workload_);  // refuses a language that the model lacks
    Network& encoder = result_.encoder.emplace();
    encoder.weights_prefix = workload_.graph ? "" : kEncoderPrefix;
    plan(encoder,
         workload_.graph ? graph_file::lower_encoder(workload_) : build_speech_encoder(workload_),
         {encoder_phase(workload_, speech.positions)});
    for (StoredConstant& constant : encoder.weights.constants)
      constant.offset += result_.weights.bytes;
    result_.context.speech_tokens = speech.tokens;
  }

  void schedule(PhasePlan& plan) {
    const Phase& phase = plan.phase;
    const Network& network = result_.network_of(phase);
    Context& context = result_.context;
    for (const auto& [executor, graph] : network.helper_graphs) {
      (executor == Executor::kGpu ? context.gpu_phases : context.host_phases)
          .push_back(compile_helper_stream(executor, graph, target_of(network), plan));
    }
    Stream& stream = result_.streams.emplace_back(schedule_phase(target_of(network), plan));
    if (workload_.is_draft) stream.entries.front().name.insert(0, kDraftPrefix);
    std::vector<CompiledPhase>& phases = phase.verifies() ? context.verify_phases : context.phases;
    phases.push_back({stream.entries.front().name, encode(stream), phase.pass_tokens,
                      estimate_ms(plan, workload_)});
    if (phase.stages == 1 && !phase.verifies() && !workload_.is_draft)
      phases.back().taps = list_taps(network.graph, plan);
  }

  const Workload& workload_;
  const Hardware& hardware_;
  const CostModel& costs_;
  Hardware beside_cache_;  // with the SRAM that a KV cache there leaves
  Compilation result_;
  std::int64_t wanted_sram_bytes_ = 0;  // if a phase does not fit
};

}  // namespace

Compilation compile(const Workload& workload, const Hardware& hardware, const CostModel& costs) {
  return Compiler(workload, hardware, costs).run();
}

void write_weights(const Compilation& compilation, const WeightSource& source,
                   const ByteSink& sink) {
  write_weight_image(compilation.graph, compilation.weights, source, sink);
  if (!compilation.encoder) return;
  const auto encoder_source = [&](const WeightRow& which, float* values) {
    source({compilation.encoder->weights_prefix + which.name, which.layer, which.row, which.cols},
           values);
  };
  write_weight_image(compilation.encoder->graph, compilation.encoder->weights, encoder_source,
                     sink);
}

}  // namespace vp_npu

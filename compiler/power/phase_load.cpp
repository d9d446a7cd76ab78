#include "compiler/power/phase_load.hpp"

#include <algorithm>
#include <cmath>

#include "models/arch/power/peak_window.hpp"

namespace vp_npu {
namespace {

// Bounds the work for a model with very many short layers. The others count as one stretch.
constexpr std::int64_t kMostLayersApart = 64;

// Prefetching and the pacer's credit move about this much of one operator's DMA into another's
// time.
constexpr double kOverlapNs = 30e3;

}  // namespace

PhaseLoad::PhaseLoad(const Target& target, const PhasePlan& plan, double static_mw)
    : static_mw_(static_mw), layers_(target.graph.layers_to_run()), passes_(2) {
  const Phase& phase = plan.phase;
  const TilingContext context = context_of(target, plan);
  const auto load_of = [&](const Cost& cost) {
    // A pipeline's groups run side by side, as far as it has stages.
    const auto groups = static_cast<double>(phase.groups);
    const double turns = std::max(1.0, groups / phase.stages);
    return Load{turns * cost.time_ns, turns * cost.least_ns, groups * cost.dram_bytes,
                groups * cost.events_pj(plan.cores)};
  };
  const std::int64_t pass_tokens = std::min(phase.tokens, phase.pass_tokens);
  for (std::size_t index = 0; index < plan.tilings.size(); ++index) {
    const Operator& op = target.graph.operators[index];
    const Tiling& tiling = plan.tilings[index];
    Load& whole = operators_.emplace_back();
    if (tiling.is_absorbed) continue;
    whole = load_of(phase_cost(op, tiling, context));
    whole.time_ns = plan.estimates_ms[index] * 1e6;

    const bool is_once =
        op.stage == Stage::kSetup || (op.stage == Stage::kHead && !phase.generates());
    const bool has_own_rows = op.stage == Stage::kHead || op.rows != 0;
    for (const bool is_last : {false, true}) {
      if (is_once && is_last == (op.stage == Stage::kSetup) && pass_tokens < phase.tokens) continue;
      const Pass pass{
          has_own_rows ? phase.rows_of(op) : pass_tokens * phase.sequences * op.rows_per_token,
          phase.first_position + (is_last ? phase.tokens - pass_tokens : 0)};
      PassLoad& loads = passes_[is_last ? 1 : 0];
      (op.stage == Stage::kLayer ? loads.layer : loads.rest)
          .push_back(is_once ? whole : load_of(pass_cost(op, tiling, context, pass)));
    }
  }
}

// Power is taken over the least time that the work can take, so that it errs on the high side.
PowerEstimate PhaseLoad::at(std::int64_t dma_mb_per_s) const {
  PowerEstimate estimate;
  double events_pj = 0;
  double least_ns = 0;
  for (const Load& load : operators_) {
    estimate.time_ns += paced_ns(load.time_ns, load, dma_mb_per_s);
    least_ns += paced_ns(load.least_ns, load, dma_mb_per_s);
    events_pj += load.events_pj;
  }
  estimate.energy_pj = events_pj + static_mw_ * estimate.time_ns;
  double most_overlap = 1;
  for (const PassLoad& pass : passes_) {
    double pass_ns = 0;
    for (const Load& load : pass.layer)
      pass_ns += layers_ * paced_ns(load.time_ns, load, dma_mb_per_s);
    for (const Load& load : pass.rest) pass_ns += paced_ns(load.time_ns, load, dma_mb_per_s);
    estimate.longest_pass_ns = std::max(estimate.longest_pass_ns, pass_ns);
    const double overlap = overlap_factor(pass, dma_mb_per_s);
    most_overlap = std::min(most_overlap, overlap);
    estimate.peak_mw = std::max(estimate.peak_mw, peak_mw(pass, dma_mb_per_s, overlap));
  }
  estimate.mean_mw = static_mw_ + (least_ns == 0 ? 0 : events_pj / (most_overlap * least_ns));
  return estimate;
}

std::vector<double> PhaseLoad::operator_times_ms(std::int64_t dma_mb_per_s) const {
  std::vector<double> times_ms;
  times_ms.reserve(operators_.size());
  for (const Load& load : operators_)
    times_ms.push_back(paced_ns(load.time_ns, load, dma_mb_per_s) / 1e6);
  return times_ms;
}

double PhaseLoad::paced_ns(double time_ns, const Load& load, std::int64_t dma_mb_per_s) {
  return dma_mb_per_s == 0 ? time_ns : std::max(time_ns, 1e3 * load.dram_bytes / dma_mb_per_s);
}

// The share of its operators' own times that a pass takes, if those that pacing holds back run into
// those that it does not.
double PhaseLoad::overlap_factor(const PassLoad& pass, std::int64_t dma_mb_per_s) const {
  double apart_ns = 0;
  double overlapped_ns = 0;
  double unpaced_ns = 0;
  const auto add = [&](const std::vector<Load>& loads, std::int64_t count) {
    for (const Load& load : loads) {
      apart_ns += count * paced_ns(load.least_ns, load, dma_mb_per_s);
      overlapped_ns += count * paced_ns(load.least_ns - kOverlapNs, load, dma_mb_per_s);
      unpaced_ns += count * load.least_ns;
    }
  };
  add(pass.layer, layers_);
  add(pass.rest, 1);
  return apart_ns == 0 ? 1 : std::max(overlapped_ns, unpaced_ns) / apart_ns;
}

// The pass is taken to repeat. A window holds some whole ones, and the hottest part of another.
double PhaseLoad::peak_mw(const PassLoad& pass, std::int64_t dma_mb_per_s, double overlap) const {
  std::vector<std::pair<double, double>> stretches;  // time and energy
  const auto add = [&](const std::vector<Load>& loads, std::int64_t count) {
    for (const Load& load : loads)
      stretches.emplace_back(count * overlap * paced_ns(load.least_ns, load, dma_mb_per_s),
                             count * load.events_pj);
  };
  for (std::int64_t layer = 0; layer < std::min(layers_, kMostLayersApart); ++layer)
    add(pass.layer, 1);
  if (layers_ > kMostLayersApart) {
    std::pair<double, double> others;
    for (std::size_t op = 0; op < pass.layer.size(); ++op) {
      others.first += (layers_ - kMostLayersApart) * stretches[op].first;
      others.second += (layers_ - kMostLayersApart) * stretches[op].second;
    }
    stretches.push_back(others);
  }
  add(pass.rest, 1);

  double period_ns = 0;
  double period_pj = 0;
  for (const auto& [time_ns, energy_pj] : stretches) {
    period_ns += time_ns;
    period_pj += energy_pj;
  }
  if (period_ns == 0) return static_mw_;
  const double periods = std::floor(kPowerWindowNs / period_ns);
  const double rest_ns = std::max(kPowerWindowNs - periods * period_ns, 1.0);
  PeakWindow window(rest_ns);
  for (int round = 0; round < 2; ++round) {
    for (const auto& [time_ns, energy_pj] : stretches) window.add(time_ns, energy_pj);
  }
  return static_mw_ + (periods * period_pj + window.peak_mw() * rest_ns) / kPowerWindowNs;
}

}  // namespace vp_npu

#include "compiler/tiling/search.hpp"

#include <algorithm>
#include <limits>
#include <set>

namespace vp_npu {
namespace {

constexpr double kImpossible = std::numeric_limits<double>::infinity();
constexpr double kLeastGainOfCores = 0.005;
constexpr double kLeastGainOfSpreading = 0.01;  // the estimate flatters its many small copies
constexpr std::int64_t kLargestSlot = kMiB;
constexpr std::int64_t kSlotRange = 32;  // slots this much below the largest are not worth trying

// DRAM time stands for what an operator takes from others.
double score_of(const Cost& cost, const TilingContext& context) {
  switch (context.phase.policy) {
    case TilePolicy::kMaxThroughput:
      return cost.time_ns + 0.1 * cost.dram_ns;
    case TilePolicy::kMinEnergy:
      return cost.events_pj(context.cores) + context.costs.energy.static_mw() * cost.time_ns;
    default:
      return cost.time_ns;
  }
}

// Falling, and the same for every SRAM, so that a larger one only adds choices.
std::vector<std::int64_t> slot_sizes(std::int64_t room, std::int64_t per_octave) {
  std::vector<std::int64_t> sizes;
  for (std::int64_t octave = kAlignment; octave < room; octave *= 2) {
    for (std::int64_t part = 0; part < per_octave; ++part) {
      const std::int64_t size = round_up(octave + octave * part / per_octave, kAlignment);
      if (kStreamSlots * size < room) sizes.push_back(size);
    }
  }
  std::reverse(sizes.begin(), sizes.end());
  return sizes;
}

struct Choice {
  Tiling tiling;
  double score = kImpossible;  // less that of a norm which it absorbs
  double time_ns = 0;
};

using Choices = std::vector<Choice>;  // by operator; a norm has its own even if the next absorbs it

// The search for one number of cores and one placement of the activations.
class Search {
 public:
  Search(const Target& target, const Phase& phase, std::int64_t cores, ActivationPlan activations,
         std::int64_t sram_bytes)
      : plan_{phase, cores, std::move(activations)},
        context_(context_of(target, plan_)),
        room_(sram_bytes - plan_.activations.sram_bytes),
        unshared_(target.graph.operators.size()) {
    const std::int64_t largest = std::min(kLargestSlot, room_ / kStreamSlots);
    for (const std::int64_t slot : slot_sizes(room_, phase.generates() ? 4 : 2)) {
      if (slot <= largest && slot * kSlotRange >= largest) try_slot(slot);
    }
    for (const std::int64_t slot : slot_sizes(room_, 16)) {
      if (phase.is_gemm()) consider(unshared_, /*prefetches=*/false);
      if (score_ == kImpossible) try_slot(slot);
    }
    consider(unshared_, /*prefetches=*/false);
  }

  double score() const { return score_; }
  const PhasePlan& plan() const { return plan_; }

 private:
  double runs_of(const Operator& op) const {
    const Phase& phase = plan_.phase;
    if (op.stage == Stage::kHead && !phase.generates()) return 1;
    return static_cast<double>(ceil_div(phase.tokens, phase.pass_tokens)) *
           (op.stage == Stage::kLayer ? context_.graph.layers_to_run() : 1);
  }

  // A tiling may absorb the operator before, whose score is `before`.
  Choice choose(const Operator& op, const Room& room, double before) const {
    Choice best;
    const Offer offer = [&](const Tiling& tiling) {
      if (tiling.stream_bytes > room.slot_bytes || tiling.scratch_bytes() > room.scratch_bytes)
        return;
      const Cost cost = phase_cost(op, tiling, context_);
      const double score = score_of(cost, context_) - (tiling.normalises ? before : 0);
      if (score < best.score) best = {tiling, score, cost.time_ns};
    };
    const Offering to{context_, {plan_.phase.rows_of(op), plan_.phase.first_position}, room, offer};
    std::visit([&](const auto& work) { offer_tilings(work, to); }, op.work);
    return best;
  }

  // Without prefetching, the array waits for an operator's first tile.
  Choice unshared(const Operator& op, Choice choice) const {
    if (choice.tiling.stream_bytes == 0) return choice;
    Tally tally(context_.costs, context_.mac_cols);
    const double wait_ns = tally.stream(context_.dma, {choice.tiling.stream_bytes}, {runs_of(op)});
    choice.time_ns += wait_ns;
    choice.score += score_of({wait_ns}, context_);
    return choice;
  }

  // Given the stream's share, the operators no longer compete for SRAM.
  void try_slot(std::int64_t slot_bytes) {
    const Room room{slot_bytes, room_ - kStreamSlots * slot_bytes};
    Choices choices;
    for (const Operator& op : context_.graph.operators) {
      const std::size_t index = choices.size();
      const double before = index == 0 ? 0 : choices.back().score;
      const Choice choice =
          choices.emplace_back(choose(op, room, before == kImpossible ? 0 : before));
      Choice alone = unshared(op, choice);
      if (alone.tiling.normalises && before != kImpossible)
        alone.score += before - unshared_[index - 1].score;
      if (alone.score < unshared_[index].score) unshared_[index] = alone;
    }
    // GEMMs do not overlap, so that each one's figures are its own.
    if (!plan_.phase.is_gemm()) consider(choices, /*prefetches=*/true);
  }

  void consider(const Choices& choices, bool prefetches) {
    double score = 0;
    for (const Choice& choice : choices) score += choice.score;
    if (score >= score_) return;
    plan_.score = score_ = score;
    plan_.prefetches = prefetches;
    plan_.tilings.clear();
    plan_.estimates_ms.clear();
    for (const Choice& choice : choices) {
      if (choice.tiling.normalises) {
        plan_.tilings.back() = {};
        plan_.tilings.back().is_absorbed = true;
        plan_.estimates_ms.back() = 0;
      }
      plan_.tilings.push_back(choice.tiling);
      plan_.estimates_ms.push_back(choice.time_ns / 1e6);
    }
  }

  PhasePlan plan_;
  TilingContext context_;
  std::int64_t room_;
  Choices unshared_;  // each operator's best, over all slot sizes
  double score_ = kImpossible;
};

std::set<std::int64_t> core_counts(const Phase& phase, const Hardware& hardware) {
  if (phase.cores != 0) return {phase.cores};
  std::set<std::int64_t> counts{hardware.cores()};
  for (std::int64_t cores = 1; cores < hardware.cores(); cores *= 2) counts.insert(cores);
  return counts;
}

}  // namespace

std::uint16_t PhasePlan::operator_id(std::size_t op) const {
  return static_cast<std::uint16_t>(
      std::count_if(tilings.begin(), tilings.begin() + static_cast<std::ptrdiff_t>(op) + 1,
                    [](const Tiling& tiling) { return !tiling.is_absorbed; }));
}

TilingContext context_of(const Target& target, const PhasePlan& plan) {
  return {target.graph,
          target.weights,
          plan.phase,
          plan.activations,
          target.costs,
          DmaRoles(target.hardware.dma_engines()),
          plan.cores,
          target.hardware.mac_cols(),
          target.hardware.weight_cache_bytes()};
}

Cost pass_cost(const Operator& op, const Tiling& tiling, const TilingContext& context, Pass pass) {
  return std::visit([&](const auto& work) { return cost_of(work, tiling, context, pass); },
                    op.work);
}

Cost phase_cost(const Operator& op, const Tiling& tiling, const TilingContext& context) {
  const Phase& phase = context.phase;
  Cost total;
  const auto add = [&](Pass pass, std::int64_t count) {
    total.add(pass_cost(op, tiling, context, pass), count);
  };
  if (op.stage == Stage::kSetup) {
    add({phase.sequences, 0}, 1);
    return total;
  }
  if (op.stage == Stage::kHead || op.rows != 0) {
    add({phase.rows_of(op), 0}, phase.head_runs());
    return total;
  }
  std::int64_t position = phase.first_position;
  for_each_size(phase.tokens, phase.pass_tokens, [&](auto tokens, auto passes) {
    add({tokens * phase.sequences * op.rows_per_token, position + tokens * (passes - 1) / 2},
        passes * (op.stage == Stage::kLayer ? context.graph.layers_to_run() : 1));
    position += tokens * passes;
  });
  return total;
}

std::optional<PhasePlan> search_tilings(const Target& target, const Phase& phase) {
  const std::int64_t sram_bytes = target.hardware.sram_bytes();
  std::optional<PhasePlan> best;
  double least = kImpossible;
  for (const std::int64_t cores : core_counts(phase, target.hardware)) {
    least *= 1 - kLeastGainOfCores;
    const auto try_all = [&](const std::vector<ActivationPlan>& plans, double least_gain) {
      const double to_beat = least * (1 - least_gain);
      for (const ActivationPlan& activations : plans) {
        const Search search(target, phase, cores, activations, sram_bytes);
        if (search.score() >= std::min(least, to_beat)) continue;
        least = search.score();
        best = search.plan();
      }
    };
    try_all(activation_plans(target.graph, phase, sram_bytes), 0);
    try_all(spread_plans(target.graph, phase, sram_bytes, cores), kLeastGainOfSpreading);
  }
  return best;
}

std::int64_t sufficient_sram_bytes(const Target& target, const Phase& phase) {
  const ActivationPlan in_dram = activation_plans(target.graph, phase, 0).front();
  const std::int64_t cores = *core_counts(phase, target.hardware).begin();
  std::int64_t bytes = target.hardware.sram_bytes();
  while (Search(target, phase, cores, in_dram, bytes).score() == kImpossible)
    bytes = round_up(bytes + bytes / 8 + 1, kKiB);
  return bytes;
}

}  // namespace vp_npu

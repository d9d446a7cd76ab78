#include "compiler/tiling/search.hpp"

#include <algorithm>
#include <limits>
#include <set>

namespace vp_npu {
namespace {

constexpr double kImpossible = std::numeric_limits<double>::infinity();
constexpr double kLeastGainOfCores = 0.01;  // the estimate does not see them contend for DRAM rows
constexpr std::int64_t kLargestSlot = kMiB;
constexpr std::int64_t kSlotRange = 32;  // slots this much below the largest are not worth trying

// DRAM time stands for what an operator takes from others, and for most of its energy.
double score_of(const Cost& cost, TilePolicy policy) {
  switch (policy) {
    case TilePolicy::kMaxThroughput:
      return cost.time_ns + 0.1 * cost.dram_ns;
    case TilePolicy::kMinEnergy:
      return 0.05 * cost.time_ns + cost.dram_ns;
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
  double score = kImpossible;
  double time_ns = 0;
};

// The search for one number of cores and one placement of the activations.
class Search {
 public:
  Search(const Target& target, const Phase& phase, std::int64_t cores, ActivationPlan activations,
         std::int64_t sram_bytes)
      : plan_{phase, cores, std::move(activations)},
        context_{target.graph,
                 target.weights,
                 phase,
                 plan_.activations,
                 target.costs,
                 DmaRoles(target.hardware.dma_engines()),
                 cores,
                 target.hardware.mac_cols(),
                 target.hardware.weight_cache_bytes()},
        room_(sram_bytes - plan_.activations.sram_bytes) {
    const std::int64_t largest = std::min(kLargestSlot, room_ / kStreamSlots);
    for (const std::int64_t slot : slot_sizes(room_, phase.decodes() ? 4 : 2)) {
      if (slot <= largest && slot * kSlotRange >= largest) try_slot(slot);
    }
    for (const std::int64_t slot : slot_sizes(room_, 16)) {
      if (score_ == kImpossible) try_slot(slot);
    }
  }

  double score() const { return score_; }
  const PhasePlan& plan() const { return plan_; }

 private:
  Cost phase_cost(const Operator& op, const Tiling& tiling) const {
    const Phase& phase = plan_.phase;
    Cost total;
    const auto add = [&](Pass pass, std::int64_t count) {
      const Cost cost = std::visit(
          [&](const auto& work) { return cost_of(work, tiling, context_, pass); }, op.work);
      total.time_ns += cost.time_ns * count;
      total.dram_ns += cost.dram_ns * count;
    };
    if (op.stage == Stage::kHead) {
      add({phase.sequences, 0}, phase.decodes() ? phase.tokens : 1);
      return total;
    }
    std::int64_t position = phase.first_position;
    for_each_size(phase.tokens, phase.pass_tokens, [&](auto tokens, auto passes) {
      add({tokens * phase.sequences, position + tokens * (passes - 1) / 2},
          passes * (op.stage == Stage::kLayer ? context_.graph.layers_to_run() : 1));
      position += tokens * passes;
    });
    return total;
  }

  // `before` is the choice for the previous operator, which a tiling may absorb.
  Choice choose(const Operator& op, const Room& room, const Choice& before) const {
    Choice best;
    double least = kImpossible;
    const Offer offer = [&](const Tiling& tiling) {
      if (tiling.stream_bytes > room.slot_bytes || tiling.scratch_bytes() > room.scratch_bytes)
        return;
      const Cost cost = phase_cost(op, tiling);
      const double score = score_of(cost, plan_.phase.policy);
      const double net = score - (tiling.normalises ? before.score : 0);
      if (net >= least) return;
      least = net;
      best = {tiling, score, cost.time_ns};
    };
    const Offering to{
        context_, {plan_.phase.rows_of(op.stage), plan_.phase.first_position}, room, offer};
    std::visit([&](const auto& work) { offer_tilings(work, to); }, op.work);
    return best;
  }

  // Given the stream's share, the operators no longer compete for SRAM.
  void try_slot(std::int64_t slot_bytes) {
    const Room room{slot_bytes, room_ - kStreamSlots * slot_bytes};
    std::vector<Choice> choices;
    double score = 0;
    for (const Operator& op : context_.graph.operators) {
      const Choice choice = choose(op, room, choices.empty() ? Choice{} : choices.back());
      if (choice.score == kImpossible) return;
      if (choice.tiling.normalises) {
        score -= choices.back().score;
        choices.back() = {{}, 0};
        choices.back().tiling.is_absorbed = true;
      }
      score += choices.emplace_back(choice).score;
    }
    if (score >= score_) return;
    score_ = score;
    plan_.tilings.clear();
    plan_.estimates_ms.clear();
    for (const Choice& choice : choices) {
      plan_.tilings.push_back(choice.tiling);
      plan_.estimates_ms.push_back(choice.time_ns / 1e6);
    }
  }

  PhasePlan plan_;
  TilingContext context_;
  std::int64_t room_;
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

std::optional<PhasePlan> search_tilings(const Target& target, const Phase& phase) {
  const std::int64_t sram_bytes = target.hardware.sram_bytes();
  std::optional<PhasePlan> best;
  double least = kImpossible;
  for (const std::int64_t cores : core_counts(phase, target.hardware)) {
    least *= 1 - kLeastGainOfCores;
    for (const ActivationPlan& activations : activation_plans(target.graph, phase, sram_bytes)) {
      const Search search(target, phase, cores, activations, sram_bytes);
      if (search.score() >= least) continue;
      least = search.score();
      best = search.plan();
    }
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

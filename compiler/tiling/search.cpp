#include "compiler/tiling/search.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <limits>
#include <optional>

namespace vp_npu {
namespace {

constexpr double kImpossible = std::numeric_limits<double>::infinity();
constexpr double kSlotGrowth = 1.03;  // between the stream slot sizes that are tried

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

struct Candidate {
  std::int64_t stream_bytes;
  std::int64_t scratch_bytes;
  double score;  // over the whole phase
  std::size_t tiling;
};

struct Choices {
  std::vector<Tiling> tilings;        // the smallest first, even if it does not fit
  std::vector<Candidate> candidates;  // those that fit, the best first
};

// The search for one placement of the activations.
class Search {
 public:
  Search(const Target& target, const Phase& phase, Space space)
      : phase_(phase),
        activations_(plan_activations(target.graph, phase.pass_tokens, space)),
        context_{target.graph,
                 target.weights,
                 activations_,
                 target.costs,
                 DmaRoles(target.hardware.dma_engines()),
                 target.hardware.mac_rows(),
                 target.hardware.mac_cols()},
        room_(target.hardware.sram_bytes() - activations_.sram_bytes) {
    if (room_ <= 0) return;
    for (const Operator& op : target.graph.operators) {
      const Choices& choices = choices_.emplace_back(list_choices(op));
      least_slot_ =
          std::max(least_slot_, round_up(choices.tilings.front().stream_bytes, kAlignment));
      least_scratch_ = std::max(least_scratch_, choices.tilings.front().scratch_bytes());
    }
    for (std::int64_t slot = least_slot_; kStreamSlots * slot < room_;
         slot = round_up(static_cast<std::int64_t>(slot * kSlotGrowth) + 1, kAlignment)) {
      try_slot(slot);
    }
  }

  double score() const { return score_; }
  std::int64_t sufficient_sram_bytes() const {
    return activations_.sram_bytes + kStreamSlots * least_slot_ + least_scratch_;
  }

  PhasePlan plan() const {
    PhasePlan plan{phase_, activations_};
    for (std::size_t op = 0; op < chosen_.size(); ++op) {
      const Tiling& tiling = plan.tilings.emplace_back(choices_[op].tilings[chosen_[op]]);
      plan.estimates_ms.push_back(phase_cost(context_.graph.operators[op], tiling).time_ns / 1e6);
    }
    return plan;
  }

 private:
  Cost phase_cost(const Operator& op, const Tiling& tiling) const {
    Cost total;
    const auto add = [&](Pass pass, std::int64_t count) {
      const Cost cost = std::visit(
          [&](const auto& work) { return cost_of(work, tiling, context_, pass); }, op.work);
      total.time_ns += cost.time_ns * count;
      total.dram_ns += cost.dram_ns * count;
    };
    if (op.stage == Stage::kHead) {
      add({1, 0}, phase_.kind == PhaseKind::kDecode ? phase_.tokens : 1);
      return total;
    }
    std::int64_t position = phase_.first_position;
    for_each_size(phase_.tokens, phase_.pass_tokens, [&](auto tokens, auto passes) {
      add({tokens, position + tokens * (passes - 1) / 2},
          passes * (op.stage == Stage::kLayer ? context_.graph.layers : 1));
      position += tokens * passes;
    });
    return total;
  }

  Choices list_choices(const Operator& op) const {
    Choices choices;
    const Offer offer = [&](const Tiling& tiling) {
      const std::int64_t scratch = tiling.scratch_bytes();
      const bool fits = kStreamSlots * tiling.stream_bytes + scratch <= room_;
      if (fits) {
        choices.candidates.push_back({tiling.stream_bytes, scratch,
                                      score_of(phase_cost(op, tiling), phase_.policy),
                                      choices.tilings.size()});
      }
      if (fits || choices.tilings.empty()) choices.tilings.push_back(tiling);
    };
    const Pass pass{op.stage == Stage::kHead ? 1 : phase_.pass_tokens, phase_.first_position};
    std::visit([&](const auto& work) { offer_tilings(work, context_, pass, offer); }, op.work);
    std::stable_sort(choices.candidates.begin(), choices.candidates.end(),
                     [](const Candidate& a, const Candidate& b) { return a.score < b.score; });
    return choices;
  }

  // Given the stream's share, the operators no longer depend on each other.
  void try_slot(std::int64_t slot_bytes) {
    const std::int64_t scratch = room_ - kStreamSlots * slot_bytes;
    std::vector<std::size_t> chosen;
    double score = 0;
    for (const Choices& choices : choices_) {
      const auto best = std::find_if(
          choices.candidates.begin(), choices.candidates.end(), [&](const Candidate& each) {
            return each.stream_bytes <= slot_bytes && each.scratch_bytes <= scratch;
          });
      if (best == choices.candidates.end()) return;
      chosen.push_back(best->tiling);
      score += best->score;
    }
    if (score >= score_) return;
    score_ = score;
    chosen_ = chosen;
  }

  Phase phase_;
  ActivationPlan activations_;
  TilingContext context_;
  std::int64_t room_;
  std::vector<Choices> choices_;  // by operator
  std::int64_t least_slot_ = 0;
  std::int64_t least_scratch_ = 0;
  double score_ = kImpossible;
  std::vector<std::size_t> chosen_;
};

}  // namespace

PhasePlan search_tilings(const Target& target, const Phase& phase) {
  const Search in_sram(target, phase, Space::kLocal);
  const Search in_dram(target, phase, Space::kSystem);
  const Search& best = in_sram.score() <= in_dram.score() ? in_sram : in_dram;
  if (best.score() == kImpossible) {
    throw InputError(
        target.hardware.origins.at("sram.size_kb"),
        "the SRAM is too small for this model's smallest tiles",
        fmt::format("give it at least {} KB", ceil_div(in_dram.sufficient_sram_bytes(), kKiB)));
  }
  return best.plan();
}

}  // namespace vp_npu

#include "compiler/power/power_plan.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <utility>

#include "compiler/memory/sram_plan.hpp"
#include "compiler/power/phase_load.hpp"

namespace vp_npu {
namespace {

constexpr double kNoLimit = std::numeric_limits<double>::infinity();

// What is planned for, of the power above static and of a latency target. The rest is for the
// estimate's errors.
constexpr double kPowerShare = 0.96;
constexpr double kTimeShare = 0.96;
constexpr double kTileMw = 5;  // and this is for one more tile in a window

// At this price of time, a few watts of work give up 1% of their speed for 3% of their energy.
constexpr double kBalancedMw = 10'000;

// The highest whole number up to `highest` for which `holds`, which is true up to some number; or
// 0.
template <class Predicate>
std::int64_t highest_that(std::int64_t highest, const Predicate& holds) {
  std::int64_t lowest = 0;
  while (lowest < highest) {
    const std::int64_t middle = highest - (highest - lowest) / 2;
    if (holds(middle)) {
      lowest = middle;
    } else {
      highest = middle - 1;
    }
  }
  return lowest;
}

// On the NPU and the DRAM together.
struct Limits {
  double peak_mw = kNoLimit;
  double mean_mw = kNoLimit;

  bool admit(const PowerEstimate& estimate) const {
    return estimate.peak_mw <= peak_mw && estimate.mean_mw <= mean_mw;
  }
};

// Tilings at one operating point.
struct Option {
  PhasePlan plan;
  PhaseLoad load;
};

struct Choice {
  const Option* option;
  std::int64_t dma_mb_per_s;
  PowerEstimate estimate;
};

class PhasePlanner {
 public:
  PhasePlanner(const PlannedPhase& phase, const Hardware& hardware, bool is_constrained)
      : phase_(phase),
        hardware_(hardware),
        points_(operating_points(hardware)),
        is_constrained_(is_constrained) {
    add_option(phase.plan, 0);
  }

  bool decodes() const { return phase_.plan.phase.generates(); }
  bool saves_energy() const { return phase_.plan.phase.policy == TilePolicy::kMinEnergy; }
  double runs() const { return phase_.runs; }

  // For a launch, its end, and an interrupt for each token.
  double host_pj() const {
    const Parameters& keys = hardware_.platform;
    const std::int64_t interrupts = 1 + (decodes() ? phase_.plan.phase.head_runs() : 0);
    return 1e3 * keys.real("power.host_mw") *
           (keys.real("host.launch_us") + interrupts * keys.real("host.interrupt_us"));
  }

  Choice fastest(const Limits& limits) {
    const Choice plain{&options_.front(), 0, options_.front().load.at(0)};
    if (!saves_energy() && limits.admit(plain.estimate)) return plain;
    const std::vector<Choice> all = choices(limits);
    return *std::min_element(all.begin(), all.end(), [](const Choice& a, const Choice& b) {
      return a.estimate.time_ns < b.estimate.time_ns;
    });
  }

  // `target_ns` is for a decode step, or for the whole of another phase.
  Choice best(const Limits& limits, double target_ns) {
    Choice best = fastest(limits);
    if (!saves_energy()) return best;
    for (const Choice& choice : choices(limits)) {
      const PowerEstimate& estimate = choice.estimate;
      if ((decodes() ? estimate.longest_pass_ns : estimate.time_ns) <= target_ns &&
          estimate.energy_pj < best.estimate.energy_pj) {
        best = choice;
      }
    }
    return best;
  }

  void apply(const Choice& choice) const {
    PhasePlan& plan = phase_.plan;
    plan = choice.option->plan;
    plan.power.dma_mb_per_s = choice.dma_mb_per_s;
    plan.power_estimate = choice.estimate;
    if (choice.dma_mb_per_s != 0)
      plan.estimates_ms = choice.option->load.operator_times_ms(choice.dma_mb_per_s);
  }

 private:
  // `plan` was searched for at the first point.
  void add_option(PhasePlan plan, std::int64_t point) {
    const Target& first = phase_.target;
    CostModel costs = first.costs;
    costs.cycle_ns = 1e3 / points_[point].clock_mhz;
    costs.energy = energy_prices(hardware_, point);
    const Target target{first.graph, first.weights, first.hardware, costs};
    plan.power.point = point;
    for (std::size_t op = 0; point != 0 && op < plan.tilings.size(); ++op) {
      const auto time_ms = [&](const Target& on) {
        return phase_cost(on.graph.operators[op], plan.tilings[op], context_of(on, plan)).time_ns /
               1e6;
      };
      if (!plan.tilings[op].is_absorbed) plan.estimates_ms[op] += time_ms(target) - time_ms(first);
    }
    options_.push_back(
        {plan, PhaseLoad(target, plan, costs.energy.static_mw() + traffic_power_mw(hardware_))});
  }

  // Once power is the limit, tilings that trade time for energy may be the fastest. To the search,
  // more static power makes time dearer.
  void add_all_options() {
    const Target& first = phase_.target;
    std::vector<PhasePlan> plans{phase_.plan};
    const auto search = [&](TilePolicy policy, double more_static_mw) {
      CostModel costs = first.costs;
      costs.energy.npu_static_mw += more_static_mw;
      Phase phase = phase_.plan.phase;
      phase.policy = policy;
      if (const auto plan =
              search_tilings({first.graph, first.weights, first.hardware, costs}, phase))
        plan_sram(plans.emplace_back(*plan));
    };
    if (is_constrained_) {
      search(TilePolicy::kMinEnergy, kBalancedMw);
      search(saves_energy() ? TilePolicy::kMinLatency : TilePolicy::kMinEnergy, 0);
    }
    for (std::int64_t point = 0; point < static_cast<std::int64_t>(points_.size()); ++point) {
      for (std::size_t plan = point == 0 ? 1 : 0; plan < plans.size(); ++plan)
        add_option(plans[plan], point);
    }
  }

  // Each option at the highest rate that keeps the limits. If none can, the one that comes closest.
  std::vector<Choice> choices(const Limits& limits) {
    if (!std::exchange(has_all_options_, true)) add_all_options();
    const auto peak_mb_per_s = static_cast<std::int64_t>(hardware_.peak_dram_gbps() * 1e3) + 1;
    std::vector<Choice> found;
    for (const Option& option : options_) {
      const auto keeps = [&](std::int64_t rate) { return limits.admit(option.load.at(rate)); };
      const std::int64_t rate = keeps(0) ? 0 : highest_that(peak_mb_per_s, keeps);
      if (keeps(rate)) found.push_back({&option, rate, option.load.at(rate)});
    }
    if (!found.empty()) return found;
    const Option& slowest = options_.back();
    const double reachable_mw = slowest.load.at(1).peak_mw;
    const auto is_no_worse = [&](std::int64_t rate) {
      const PowerEstimate estimate = slowest.load.at(rate);
      return estimate.peak_mw <= std::max(limits.peak_mw, reachable_mw / kPowerShare) &&
             estimate.mean_mw <= std::max(limits.mean_mw, slowest.load.at(1).mean_mw);
    };
    const std::int64_t rate = std::max<std::int64_t>(highest_that(peak_mb_per_s, is_no_worse), 1);
    return {{&slowest, rate, slowest.load.at(rate)}};
  }

  const PlannedPhase& phase_;
  const Hardware& hardware_;
  std::vector<OperatingPoint> points_;
  bool is_constrained_;
  bool has_all_options_ = false;
  std::deque<Option> options_;  // by point; the first has the plan as it came
};

class Planner {
 public:
  Planner(const std::vector<PlannedPhase>& phases, const Constraints& constraints,
          const Hardware& hardware)
      : constraints_(constraints), hardware_(hardware), least_mw_(least_power_mw(hardware)) {
    const bool is_constrained = constraints.max_power_mw || constraints.thermal_budget_mw ||
                                constraints.latency_target_ms || constraints.ttft_target_ms;
    for (const PlannedPhase& phase : phases) phases_.emplace_back(phase, hardware, is_constrained);
  }

  // The thermal budget is an average over all phases. Those above a common level are brought down
  // to it, and the level is the highest that keeps the budget.
  void run() {
    const double peak_mw = planned_mw(constraints_.max_power_mw, 0);
    const double budget_mw =
        planned_mw(constraints_.thermal_budget_mw, hardware_.platform.real("power.platform_mw"));
    std::vector<Choice> chosen = choose({peak_mw});
    if (mean_mw(chosen) > budget_mw) {
      double hottest_mw = 0;
      for (const Choice& choice : chosen)
        hottest_mw = std::max(hottest_mw, choice.estimate.mean_mw);
      const auto at_level = [&](std::int64_t above_least_mw) {
        return choose({peak_mw, least_mw_ + above_least_mw});
      };
      const auto keeps_budget = [&](std::int64_t level) {
        return mean_mw(at_level(level)) <= budget_mw;
      };
      chosen = at_level(highest_that(std::llround(hottest_mw - least_mw_), keeps_budget));
    }
    for (std::size_t phase = 0; phase < phases_.size(); ++phase)
      phases_[phase].apply(chosen[phase]);
  }

 private:
  double planned_mw(const std::optional<double>& limit_mw, double others_mw) const {
    const double room_mw = limit_mw.value_or(0) - others_mw - least_mw_;
    return room_mw > 0 ? least_mw_ + kPowerShare * room_mw - std::min(kTileMw, room_mw / 4)
                       : kNoLimit;
  }

  // Before the first token, a phase that saves energy may take the time that the others leave.
  std::vector<Choice> choose(const Limits& limits) {
    const auto target_ns = [](const std::optional<double>& target_ms) {
      return target_ms.value_or(kNoLimit) * 1e6 * kTimeShare;
    };
    std::vector<Choice> chosen;
    double spare_ns = target_ns(constraints_.ttft_target_ms);
    for (PhasePlanner& phase : phases_) {
      const Choice& choice = chosen.emplace_back(phase.fastest(limits));
      if (!phase.decodes()) spare_ns -= phase.runs() * choice.estimate.time_ns;
    }
    for (std::size_t index = 0; index < phases_.size(); ++index) {
      PhasePlanner& phase = phases_[index];
      const double fastest_ns = chosen[index].estimate.time_ns;
      chosen[index] = phase.best(limits, phase.decodes() ? target_ns(constraints_.latency_target_ms)
                                                         : fastest_ns + spare_ns / phase.runs());
      if (!phase.decodes())
        spare_ns -= phase.runs() * (chosen[index].estimate.time_ns - fastest_ns);
    }
    return chosen;
  }

  double mean_mw(const std::vector<Choice>& chosen) const {
    double time_ns = 0;
    double energy_pj = 0;
    for (std::size_t phase = 0; phase < phases_.size(); ++phase) {
      const PowerEstimate& estimate = chosen[phase].estimate;
      time_ns += phases_[phase].runs() * estimate.time_ns;
      energy_pj +=
          phases_[phase].runs() * (estimate.time_ns * estimate.mean_mw + phases_[phase].host_pj());
    }
    return energy_pj / time_ns;
  }

  const Constraints& constraints_;
  const Hardware& hardware_;
  double least_mw_;
  std::deque<PhasePlanner> phases_;
};

}  // namespace

void plan_power(const std::vector<PlannedPhase>& phases, const Constraints& constraints,
                const Hardware& hardware) {
  Planner(phases, constraints, hardware).run();
}

}  // namespace vp_npu

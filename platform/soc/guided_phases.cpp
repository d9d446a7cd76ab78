#include "platform/soc/guided_phases.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

template <class Named>
Named* find_named(std::vector<Named>& all, const std::string& name) {
  const auto found =
      std::find_if(all.begin(), all.end(), [&](const Named& each) { return each.name == name; });
  return found == all.end() ? nullptr : &*found;
}

void add_to(PhaseStatistics& sum, const PhaseStatistics& more) {
  sum.time += more.time;
  sum.instructions += more.instructions;
  for (const OperatorStatistics& op : more.operators) {
    OperatorStatistics* same = find_named(sum.operators, op.name);
    same != nullptr ? same->add(op) : sum.operators.push_back(op);
  }
  sum.step_times.insert(sum.step_times.end(), more.step_times.begin(), more.step_times.end());
  sum.step_energies_pj.insert(sum.step_energies_pj.end(), more.step_energies_pj.begin(),
                              more.step_energies_pj.end());
  sum.unclaimed_energy.add(more.unclaimed_energy);
  for (const auto& [name, growth] : more.counters) sum.counters[name] += growth;
}

// `steps` include the time between the launches, which goes to an operator of that name.
void add_host_work(PhaseStatistics& decode, const char* name, std::vector<Picoseconds> steps) {
  const Picoseconds all = std::accumulate(steps.begin(), steps.end(), Picoseconds{0});
  OperatorStatistics host{name, all - decode.time};
  host.engines.resize(decode.operators.front().engines.size());
  decode.operators.push_back(host);
  decode.time = all;
  decode.step_times = std::move(steps);
}

// Of each round: the draft's launches, and then the pass that verifies.
std::vector<double> round_energies_pj(const std::vector<PhaseStatistics>& launches) {
  std::vector<double> rounds;
  double sum_pj = 0;
  for (const PhaseStatistics& launch : launches) {
    const bool verifies = launch.name == "verify";
    if (!verifies && launch.name != "draft_verify" && launch.name != "draft_decode") continue;
    for (const double step_pj : launch.step_energies_pj) {
      sum_pj += step_pj;
      if (verifies) rounds.push_back(std::exchange(sum_pj, 0));
    }
  }
  return rounds;
}

// A round's tokens come out together, so the first takes all of its time and energy.
void spread_rounds(const std::vector<Verification>& rounds, const std::vector<double>& energies_pj,
                   PhaseStatistics& decode) {
  std::vector<Picoseconds> times;
  decode.step_energies_pj.clear();
  for (std::size_t round = 0; round < rounds.size(); ++round) {
    times.push_back(rounds[round].time);
    decode.step_energies_pj.push_back(energies_pj.at(round));
    times.resize(times.size() + rounds[round].accepted);
    decode.step_energies_pj.resize(times.size());
  }
  add_host_work(decode, "accept_tokens", times);
}

}  // namespace

void gather_phases(InferenceOutcome& outcome) {
  const std::vector<double> energies_pj = round_energies_pj(outcome.phases);
  std::vector<PhaseStatistics> gathered;
  for (PhaseStatistics& launch : outcome.phases) {
    const bool is_drafts = starts_with(launch.name, kDraftPrefix);
    if (is_drafts) {
      launch.name.erase(0, std::string(kDraftPrefix).size());
      for (OperatorStatistics& op : launch.operators) op.name.insert(0, kDraftPrefix);
    }
    if (launch.name == "verify") launch.name = "decode";
    PhaseStatistics* phase = find_named(gathered, launch.name);
    if (phase == nullptr) {
      gathered.push_back(launch);
    } else {
      add_to(*phase, launch);
      if (!is_drafts) phase->power = launch.power;
    }
  }
  if (!outcome.beam_step_times.empty())
    add_host_work(gathered.back(), "rank_beams", outcome.beam_step_times);
  if (!outcome.verifications.empty())
    spread_rounds(outcome.verifications, energies_pj, gathered.back());
  outcome.phases = std::move(gathered);
}

}  // namespace vp_npu

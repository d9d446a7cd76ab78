#include "platform/soc/guided_run.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "platform/soc/guided_decoding.hpp"
#include "platform/soc/transcription.hpp"

namespace vp_npu {
namespace {

void add_to(PhaseStatistics& sum, const PhaseStatistics& more) {
  sum.time += more.time;
  sum.instructions += more.instructions;
  for (std::size_t op = 0; op < sum.operators.size(); ++op)
    sum.operators[op].add(more.operators[op]);
  sum.step_times.insert(sum.step_times.end(), more.step_times.begin(), more.step_times.end());
  sum.step_energies_pj.insert(sum.step_energies_pj.end(), more.step_energies_pj.begin(),
                              more.step_energies_pj.end());
  sum.unclaimed_energy.add(more.unclaimed_energy);
  for (const auto& [name, growth] : more.counters) sum.counters[name] += growth;
}

void add_ranking(PhaseStatistics& decode, const std::vector<Picoseconds>& steps) {
  const Picoseconds all = std::accumulate(steps.begin(), steps.end(), Picoseconds{0});
  OperatorStatistics ranking{"rank_beams", all - decode.time};
  ranking.engines.resize(decode.operators.front().engines.size());
  decode.operators.push_back(ranking);
  decode.time = all;
  decode.step_times = steps;
}

}  // namespace

void run_guided(Launcher launcher) {
  if (launcher.workload.speech) return transcribe(launcher);
  std::vector<TokenIds> prompts;
  prompts.reserve(launcher.workload.batch);
  for (std::int64_t stream = 0; stream < launcher.workload.batch; ++stream)
    prompts.push_back(launcher.inference.prompt_of(stream));
  launcher.outcome.sequences = continue_prompts(launcher, prompts, launcher.inference.on_token);
}

void gather_phases(InferenceOutcome& outcome) {
  std::vector<PhaseStatistics> gathered;
  for (const PhaseStatistics& phase : outcome.phases) {
    const auto same = std::find_if(gathered.begin(), gathered.end(),
                                   [&](const auto& earlier) { return earlier.name == phase.name; });
    if (same == gathered.end()) {
      gathered.push_back(phase);
    } else {
      add_to(*same, phase);
    }
  }
  if (!outcome.beam_step_times.empty()) add_ranking(gathered.back(), outcome.beam_step_times);
  outcome.phases = std::move(gathered);
}

}  // namespace vp_npu

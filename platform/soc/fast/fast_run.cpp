#include "platform/soc/fast/fast_run.hpp"

#include <algorithm>
#include <numeric>

#include "models/arch/power/peak_window.hpp"
#include "platform/soc/fast/phase_sampler.hpp"

namespace vp_npu {
namespace {

struct Faulted : std::exception {};

// A phase that is shorter than the window shares it with its neighbour.
double peak_mw(const std::vector<SampledLaunch>& phases) {
  PeakWindow averages;
  double peak = 0;
  for (const SampledLaunch& phase : phases) {
    const double time_ns = static_cast<double>(phase.measures.phase.time) / 1e3;
    averages.add(time_ns, energy_pj(phase.measures));
    if (time_ns >= kPowerWindowNs) peak = std::max(peak, phase.peak_mw);
  }
  return std::max(peak, averages.peak_mw());
}

class FastRun {
 public:
  FastRun(Launcher& launcher, Statistics& statistics, const Hardware& hardware)
      : launcher_(launcher),
        workload_(launcher.workload),
        outcome_(launcher.outcome),
        statistics_(statistics),
        has_weight_cache_(hardware.weight_cache_bytes() != 0) {}

  void run() {
    std::vector<SampledLaunch> phases{prefill_all()};
    if (workload_.max_new_tokens != 0) phases.push_back(decode());

    outcome_.total_time = outcome_.prefilled_tokens = 0;
    for (std::size_t index = 0; index < phases.size(); ++index) {
      const LaunchMeasures& measures = phases[index].measures;
      outcome_.phases.push_back(measures.phase);
      outcome_.host_times[index] = measures.host_time;
      outcome_.total_time += measures.elapsed;
      outcome_.power.time += measures.phase.time;
      extrapolation_.commands += measures.phase.total().commands;
    }
    outcome_.power.peak_mw = peak_mw(phases);
    outcome_.time_to_first_token = phases.front().measures.elapsed;
    for (std::int64_t sequence = 0; sequence < workload_.batch; ++sequence)
      outcome_.prefilled_tokens += length_of(sequence);
    outcome_.tokens.resize(workload_.batch * workload_.max_new_tokens);
    outcome_.extrapolation = extrapolation_;
  }

 private:
  std::int64_t length_of(std::int64_t sequence) const {
    return static_cast<std::int64_t>(launcher_.inference.prompt_of(sequence).size());
  }

  std::vector<SampledLayer> layers(bool all_differ) const {
    const Windows& windows = workload_.model.windows;
    std::vector<SampledLayer> list;
    for (const LayerRun& run : workload_.layer_runs) {
      for (std::int64_t layer = run.first; layer < run.first + run.count; ++layer) {
        const bool sees_all = windows.alternate() && (layer + 1) % windows.full_every == 0;
        list.push_back({layer, static_cast<int>(all_differ ? layer : sees_all ? 1 : 0)});
      }
    }
    return list;
  }

  vp_npu_request request_for(std::int64_t sequence, const Excerpt& excerpt) const {
    vp_npu_request request = launcher_.request(sequence);
    request.first_layer = excerpt.first_layer;
    request.layers = excerpt.layers;
    request.steps = excerpt.passes;
    return request;
  }

  SampledLaunch measure(const char* phase, const std::function<void()>& prepare) {
    const Picoseconds start = launcher_.elapsed();
    std::fill(outcome_.host_times.begin(), outcome_.host_times.end(), 0);
    statistics_.clear();
    prepare();
    launcher_.launch(phase);
    if (outcome_.fault) throw Faulted();
    const PhaseStatistics& measured = statistics_.phases().front();
    ++extrapolation_.launches;
    extrapolation_.simulated_commands += measured.total().commands;
    extrapolation_.simulated_time += measured.time;
    return {
        {measured, launcher_.elapsed() - start,
         std::accumulate(outcome_.host_times.begin(), outcome_.host_times.end(), Picoseconds{0})},
        statistics_.power().peak_mw};
  }

  SampledLaunch prefill(std::int64_t length) {
    const std::int64_t chunk = launcher_.inference.context.phases.front().pass_tokens;
    const auto launch = [&](const Excerpt& excerpt) {
      vp_npu_request request = request_for(0, excerpt);
      request.position = excerpt.first_pass * chunk;
      const TokenIds prompt(
          excerpt.is_brief ? 1 : std::min(excerpt.passes * chunk, length - request.position));
      return measure("prefill", [&] { launcher_.prepare(request, prompt); });
    };
    return PhaseSampler(launch, ceil_div(length, chunk), layers(false)).predict();
  }

  SampledLaunch prefill_all() {
    std::map<std::int64_t, int> prompts;  // by length
    for (std::int64_t sequence = 0; sequence < workload_.batch; ++sequence)
      ++prompts[length_of(sequence)];
    SampledLaunch all{};
    for (const auto& [length, count] : prompts) {
      const SampledLaunch one = prefill(length);
      Sample sum = sample_of(one.measures, one.measures) * static_cast<double>(count);
      if (length != prompts.begin()->first) sum += sample_of(all.measures, one.measures);
      all = {measures_of(sum, one.measures), std::max(all.peak_mw, one.peak_mw)};
    }
    return all;
  }

  // The weight cache holds the first layers' weights, so that layers differ.
  SampledLaunch decode() {
    const auto launch = [&](const Excerpt& excerpt) {
      return measure("decode", [&] {
        for (std::int64_t sequence = 0; sequence < workload_.batch; ++sequence) {
          vp_npu_request request = request_for(sequence, excerpt);
          request.position = length_of(sequence) + excerpt.first_pass;
          launcher_.prepare(request);
        }
      });
    };
    return PhaseSampler(launch, workload_.max_new_tokens, layers(has_weight_cache_)).predict();
  }

  Launcher& launcher_;
  const Workload& workload_;
  InferenceOutcome& outcome_;
  Statistics& statistics_;
  bool has_weight_cache_;
  Extrapolation extrapolation_;
};

}  // namespace

const char* obstacle_to_sampling(const Context& context, const Workload& workload) {
  if (workload.is_gemm()) return "a list of GEMMs has no layers or steps to skip";
  if (!workload.has_tokens) return "a graph without tokens is one pass";
  if (workload.is_guided()) return "the host guides speech, beams and drafts from launch to launch";
  if (!context.gpu_phases.empty() || !context.host_phases.empty())
    return "another executor shares the work";
  if (workload.pipeline_stages > 1) return "the layers of a pipeline overlap";
  return context.cache.in_sram ? "the KV cache is in SRAM" : nullptr;
}

void run_fast(Launcher launcher, Statistics& statistics, const Hardware& hardware) {
  try {
    FastRun(launcher, statistics, hardware).run();
  } catch (const Faulted&) {
    return;  // the outcome says why
  }
}

}  // namespace vp_npu

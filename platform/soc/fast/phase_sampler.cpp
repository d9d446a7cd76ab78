#include "platform/soc/fast/phase_sampler.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "models/arch/power/peak_window.hpp"

namespace vp_npu {
namespace {

// A refresh more or less moves a launch by 0.3 us, so a shorter stretch is too noisy to multiply.
constexpr double kShortestSamplePs = 250e6;
constexpr double kWindowPs = kPowerWindowNs * 1e3;
constexpr double kFilledWindowPs = 1.25 * kWindowPs;
constexpr double kLongLayerPs = 2 * kWindowPs;
constexpr double kLinearWithin = 0.004;
constexpr int kMostHalvings = 5;
// About what the samples of a phase take: passes, and layers of each kind in each.
constexpr std::int64_t kSampledPasses = 18;
constexpr std::int64_t kSampledLayers = 3;

}  // namespace

PhaseSampler::PhaseSampler(Launch launch, std::int64_t passes, std::vector<SampledLayer> layers)
    : launch_(std::move(launch)), passes_(passes), layers_(std::move(layers)) {}

SampledLaunch PhaseSampler::predict() {
  std::set<int> kinds;
  for (const SampledLayer& layer : layers_) kinds.insert(layer.kind);
  const auto layers = static_cast<std::int64_t>(layers_.size());
  const auto few_layers =
      std::min(layers, kSampledLayers * static_cast<std::int64_t>(kinds.size()));
  const std::int64_t few_passes = std::min(3 * passes_ - 2, kSampledPasses);
  if (few_passes * few_layers >= passes_ * layers)
    return launch_({0, passes_, 0, layers_.back().index + 1});

  // Only a phase's first launch waits for its operating point, or rearranges the cache.
  shape_ = launch_({0, 1, 0, 0}).measures;
  const Sample opening = sample_of(*shape_, *shape_) - part(0, 1, 0, 0);
  const double head_ps = time_ps(part(0, 1, 0, 0));
  const double layer_ps = time_ps(part(0, 1, 0, 1)) - head_ps;
  samples_layers_ = few_layers < layers && layer_ps >= kShortestSamplePs;

  const double pass_ps = head_ps + static_cast<double>(layers) * layer_ps;
  const double whole_ps = static_cast<double>(passes_) * pass_ps;
  const double sample_ps =
      samples_layers_ ? static_cast<double>(few_layers) * (layer_ps + head_ps * 2 / 3) : pass_ps;
  const double peaks_ps =
      whole_ps < kWindowPs || layer_ps >= kLongLayerPs
          ? 0
          : static_cast<double>(std::min<std::int64_t>(passes_, 2)) * kFilledWindowPs;
  if (pass_ps < kShortestSamplePs ||
      static_cast<double>(few_passes) * sample_ps + peaks_ps >= whole_ps)
    return whole_after(opening);
  if (samples_layers_ && layer_ps >= kLongLayerPs) first_layer_extra_ = first_layer_extra();

  known_[0] = opening + all_layers(0, 1);
  for (const std::int64_t pass : {std::int64_t{1}, passes_ - 2, passes_ - 1}) {
    if (pass > 0 && pass < passes_) known_[pass] = added_by(pass);
  }
  refine(1, passes_ - 2, 0);
  const LaunchMeasures measures = add_up();
  return {measures, peak_mw(static_cast<double>(measures.phase.time))};
}

SampledLaunch PhaseSampler::whole_after(const Sample& opening) {
  SampledLaunch whole = simulate(0, passes_, 0, layers_.size());
  const LaunchMeasures alone = whole.measures;
  whole.measures = measures_of(opening + sample_of(alone, alone), alone);
  PhaseStatistics& phase = whole.measures.phase;
  if (phase.step_times.empty()) return whole;
  phase.step_times.front() += phase.time - alone.phase.time;
  phase.step_energies_pj.front() += energy_pj(whole.measures) - energy_pj(alone);
  return whole;
}

const SampledLaunch& PhaseSampler::simulate(std::int64_t pass, std::int64_t passes,
                                            std::size_t first_layer, std::size_t layers) {
  const std::tuple key(pass, passes, first_layer, layers);
  if (const auto found = launches_.find(key); found != launches_.end()) return found->second;
  const std::int64_t first = layers_[first_layer].index;
  const std::int64_t end = layers == 0 ? first : layers_[first_layer + layers - 1].index + 1;
  const SampledLaunch& launch = launches_[key] = launch_({pass, passes, first, end - first});
  for (std::size_t op = 0; op < shape_->phase.operators.size(); ++op) {
    std::int64_t& highest = shape_->phase.operators[op].work.sram_end;
    highest = std::max(highest, launch.measures.phase.operators[op].work.sram_end);
  }
  return launch;
}

Sample PhaseSampler::part(std::int64_t pass, std::int64_t passes, std::size_t first_layer,
                          std::size_t layers) {
  return sample_of(simulate(pass, passes, first_layer, layers).measures, *shape_);
}

// What only a launch's first layer pays, such as fetching the layers' code.
Sample PhaseSampler::first_layer_extra() {
  const auto brief = [&](std::int64_t end) {
    return sample_of(launch_({0, 1, 0, end, /*is_brief=*/true}).measures, *shape_);
  };
  const Sample none = brief(0);
  const Sample one = brief(layers_[0].index + 1);
  const Sample two = brief(layers_[1].index + 1);
  return (one - none) - (two - one);
}

// A layer costs what it adds to the one before, which leaves out all that happens once a launch.
Sample PhaseSampler::all_layers(std::int64_t pass, std::int64_t passes) {
  if (!samples_layers_) return part(pass, passes, 0, layers_.size());
  const auto added_by_layer = [&](std::size_t layer) -> Sample {
    if (first_layer_extra_)
      return part(pass, passes, layer, 1) - part(pass, passes, 0, 0) - *first_layer_extra_;
    return part(pass, passes, layer - 1, 2) - part(pass, passes, layer - 1, 1);
  };
  Sample sum = part(pass, passes, 0, 1);
  std::map<int, Sample> added;
  if (first_layer_extra_) added[layers_[0].kind] = added_by_layer(0);
  for (std::size_t layer = 1; layer < layers_.size(); ++layer) {
    const int kind = layers_[layer].kind;
    if (added.count(kind) == 0) added[kind] = added_by_layer(layer);
    sum += added[kind];
  }
  return sum;
}

// And so does a pass.
Sample PhaseSampler::added_by(std::int64_t pass) {
  return all_layers(pass - 1, 2) - all_layers(pass - 1, 1);
}

void PhaseSampler::refine(std::int64_t first, std::int64_t last, int depth) {
  if (last - first < 2 || depth == kMostHalvings) return;
  const std::int64_t middle = (first + last) / 2;
  known_[middle] = added_by(middle);
  const double expected = (time_ps(known_[first]) * static_cast<double>(last - middle) +
                           time_ps(known_[last]) * static_cast<double>(middle - first)) /
                          static_cast<double>(last - first);
  if (std::abs(time_ps(known_[middle]) - expected) <= kLinearWithin * expected) return;
  refine(first, middle, depth + 1);
  refine(middle, last, depth + 1);
}

// Passes between two known ones lie on the line between those.
LaunchMeasures PhaseSampler::add_up() const {
  Sample sum = known_.at(0);
  std::vector<Picoseconds> times{std::llround(time_ps(sum))};
  std::vector<double> energies{energy_pj(measures_of(sum, *shape_))};
  for (auto to = std::next(known_.begin()); to != known_.end(); ++to) {
    const auto& [first, from] = *std::prev(to);
    const auto gap = static_cast<double>(to->first - first);
    sum += from * ((gap - 1) / 2) + to->second * ((gap + 1) / 2);
    const double first_pj = energies.back();
    const double last_pj = energy_pj(measures_of(to->second, *shape_));
    for (std::int64_t pass = first + 1; pass <= to->first; ++pass) {
      const double share = static_cast<double>(pass - first) / gap;
      times.push_back(std::llround(time_ps(from) + share * (time_ps(to->second) - time_ps(from))));
      energies.push_back(first_pj + share * (last_pj - first_pj));
    }
  }
  LaunchMeasures measures = measures_of(sum, *shape_);
  if (shape_->phase.step_times.empty()) return measures;
  measures.phase.step_times = times;
  measures.phase.step_energies_pj = energies;
  return measures;
}

// From launches at both ends of the phase, with enough layers and passes to fill the window.
double PhaseSampler::peak_mw(double time_ps) {
  if (time_ps < kWindowPs) return 0;
  if (first_layer_extra_)
    return std::max(simulate(0, 1, 0, 1).peak_mw, simulate(passes_ - 1, 1, 0, 1).peak_mw);
  const double pass_ps = time_ps / static_cast<double>(passes_);
  const double windows = kFilledWindowPs / pass_ps;
  const std::int64_t passes = std::min<std::int64_t>(passes_, std::llround(std::ceil(windows)) + 1);
  const auto enough = static_cast<std::size_t>(windows * static_cast<double>(layers_.size())) + 2;
  const std::size_t layers = samples_layers_ ? std::min(layers_.size(), enough) : layers_.size();
  return std::max(simulate(0, passes, 0, layers).peak_mw,
                  simulate(passes_ - passes, passes, 0, layers).peak_mw);
}

}  // namespace vp_npu

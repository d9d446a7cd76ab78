// Predicts a phase from short launches of its own stream. docs/performance.md explains the method.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "platform/soc/fast/sample.hpp"

namespace vp_npu {

struct Excerpt {
  std::int64_t first_pass, passes;  // chunks of a prompt, or decode steps
  std::int64_t first_layer, layers;
  bool is_brief = false;  // with as few tokens as a pass can have
};

struct SampledLaunch {
  LaunchMeasures measures;
  double peak_mw;
};

struct SampledLayer {
  std::int64_t index;
  int kind;  // layers of one kind do equal work
};

class PhaseSampler {
 public:
  using Launch = std::function<SampledLaunch(const Excerpt&)>;

  // The last pass may be shorter than the others.
  PhaseSampler(Launch launch, std::int64_t passes, std::vector<SampledLayer> layers);

  // With a time and an energy for each pass. A phase shorter than the power's window has no peak.
  SampledLaunch predict();

 private:
  const SampledLaunch& simulate(std::int64_t pass, std::int64_t passes, std::size_t first_layer,
                                std::size_t layers);
  SampledLaunch whole_after(const Sample& opening);
  Sample part(std::int64_t pass, std::int64_t passes, std::size_t first_layer, std::size_t layers);
  Sample first_layer_extra();
  Sample all_layers(std::int64_t pass, std::int64_t passes);
  Sample added_by(std::int64_t pass);
  void refine(std::int64_t first, std::int64_t last, int depth);
  LaunchMeasures add_up() const;
  double peak_mw(double time_ps);

  Launch launch_;
  std::int64_t passes_;
  std::vector<SampledLayer> layers_;
  bool samples_layers_ = false;
  std::optional<Sample> first_layer_extra_;  // if layers are so long that one must do
  std::optional<LaunchMeasures> shape_;
  std::map<std::tuple<std::int64_t, std::int64_t, std::size_t, std::size_t>, SampledLaunch>
      launches_;
  std::map<std::int64_t, Sample> known_;  // what a pass adds to the phase
};

}  // namespace vp_npu

// How a pass's rows fall on the experts, if each token chooses evenly at random.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "compiler/tiling/operator_tiles.hpp"

namespace vp_npu {

class ExpertLoad {
 public:
  // `choices` are those of all the pass's tokens.
  ExpertLoad(const Projection& op, const Graph& graph, std::int64_t choices) {
    const auto experts = static_cast<double>(graph.constants[op.weights].experts);
    const std::int64_t per_token = graph.activations[op.segments.front().out.index].rows_per_token;
    const double chance = static_cast<double>(per_token) / experts;
    tokens_ = choices / per_token;
    busy_experts_ = experts * (1 - std::pow(1 - chance, tokens_));
    mean_ = static_cast<double>(choices) / busy_experts_;
    deviation_ = std::sqrt(static_cast<double>(tokens_) * chance * (1 - chance));
  }

  double busy_experts() const { return busy_experts_; }
  // Of a busy expert, so many standard deviations above the mean.
  std::int64_t rows(double deviations) const {
    return std::clamp<std::int64_t>(std::llround(mean_ + deviations * deviation_), 1, tokens_);
  }

 private:
  std::int64_t tokens_;
  double busy_experts_, mean_, deviation_;
};

}  // namespace vp_npu

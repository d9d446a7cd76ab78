// All that a launch measured, as numbers that can be added and scaled.
#pragma once

#include <valarray>

#include "traces/statistics/statistics.hpp"

namespace vp_npu {

struct LaunchMeasures {
  PhaseStatistics phase;
  Picoseconds elapsed = 0;  // with the host's work before and after
  Picoseconds host_time = 0;
};

// The phase's time comes first.
using Sample = std::valarray<double>;

// `shape` is any launch of the same stream. It gives all that is not a sum.
Sample sample_of(LaunchMeasures measures, const LaunchMeasures& shape);
LaunchMeasures measures_of(const Sample& sample, LaunchMeasures shape);

double energy_pj(const LaunchMeasures& measures);

inline double time_ps(const Sample& sample) {
  return sample[0];
}

}  // namespace vp_npu

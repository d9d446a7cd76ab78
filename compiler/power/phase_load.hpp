// A planned phase as power sees it: each operator's time and energy, under any limit on the DMA
// rate.
#pragma once

#include <vector>

#include "compiler/tiling/search.hpp"

namespace vp_npu {

class PhaseLoad {
 public:
  // `target.costs` are those of the plan's operating point, and `static_mw` is drawn at all times.
  PhaseLoad(const Target& target, const PhasePlan& plan, double static_mw);

  // 0 is no limit.
  PowerEstimate at(std::int64_t dma_mb_per_s) const;
  std::vector<double> operator_times_ms(std::int64_t dma_mb_per_s) const;

 private:
  struct Load {
    double time_ns = 0;
    double least_ns = 0;  // on its busiest resource
    double dram_bytes = 0;
    double events_pj = 0;
  };

  // One pass over some tokens.
  struct PassLoad {
    std::vector<Load> layer;
    std::vector<Load> rest;
  };

  static double paced_ns(double time_ns, const Load& load, std::int64_t dma_mb_per_s);
  double overlap_factor(const PassLoad& pass, std::int64_t dma_mb_per_s) const;
  double peak_mw(const PassLoad& pass, std::int64_t dma_mb_per_s, double overlap) const;

  double static_mw_;
  std::int64_t layers_;
  std::vector<Load> operators_;   // over the whole phase
  std::vector<PassLoad> passes_;  // the first and the last, as attention's share grows between them
};

}  // namespace vp_npu

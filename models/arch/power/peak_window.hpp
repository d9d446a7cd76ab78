// The most energy in any stretch of one length, over spans of constant power that follow each
// other.
#pragma once

#include <deque>

namespace vp_npu {

// What `max_power_mw` averages over.
constexpr double kPowerWindowNs = 10e6;

class PeakWindow {
 public:
  explicit PeakWindow(double window_ns = kPowerWindowNs) : window_ns_(window_ns) {}

  void add(double time_ns, double energy_pj);

  // Until the spans fill a window, their average.
  double peak_mw() const;
  double peak_end_ns() const;

  double elapsed_ns() const { return points_.back().time_ns; }

 private:
  struct Point {
    double time_ns = 0;
    double energy_pj = 0;  // since the start
  };

  void consider(double end_ns, double energy_pj);

  double window_ns_;
  std::deque<Point> points_{Point()};  // the first is the last one that is a window old, if any is
  Point peak_;                         // its end, and the energy within it
};

}  // namespace vp_npu

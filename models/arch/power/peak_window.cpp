#include "models/arch/power/peak_window.hpp"

namespace vp_npu {

// The energy in a sliding window is linear but where either of its ends meets a point.
void PeakWindow::add(double time_ns, double energy_pj) {
  const auto energy_at = [](double at_ns, const Point& before, const Point& after) {
    const double share = (at_ns - before.time_ns) / (after.time_ns - before.time_ns);
    return before.energy_pj + share * (after.energy_pj - before.energy_pj);
  };
  const Point last = points_.back();
  const Point next{last.time_ns + time_ns, last.energy_pj + energy_pj};
  if (next.time_ns <= last.time_ns) {
    points_.back().energy_pj = next.energy_pj;
    return;
  }
  points_.push_back(next);
  const double start_ns = next.time_ns - window_ns_;
  if (start_ns < 0) return;
  for (;; points_.pop_front()) {
    const Point& first = points_.front();
    if (const double end_ns = first.time_ns + window_ns_; end_ns >= last.time_ns)
      consider(end_ns, energy_at(end_ns, last, next) - first.energy_pj);
    if (points_.size() == 2 || points_[1].time_ns > start_ns) break;
  }
  consider(next.time_ns, next.energy_pj - energy_at(start_ns, points_[0], points_[1]));
}

double PeakWindow::peak_mw() const {
  if (elapsed_ns() >= window_ns_) return peak_.energy_pj / window_ns_;
  return elapsed_ns() == 0 ? 0 : points_.back().energy_pj / elapsed_ns();
}

double PeakWindow::peak_end_ns() const {
  return elapsed_ns() >= window_ns_ ? peak_.time_ns : elapsed_ns();
}

void PeakWindow::consider(double end_ns, double energy_pj) {
  if (energy_pj > peak_.energy_pj) peak_ = {end_ns, energy_pj};
}

}  // namespace vp_npu

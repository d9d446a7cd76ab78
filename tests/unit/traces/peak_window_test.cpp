#include "models/arch/power/peak_window.hpp"

#include <algorithm>
#include <numeric>

#include "tests/support/property.hpp"

namespace vp_npu {
namespace {

using test::pick;

TEST_CASE("The peak over a window is that of trying every position") {
  test::check_property(200, [] {
    const std::int64_t window = pick(1, 30);
    PeakWindow peak(static_cast<double>(window));
    std::vector<double> each_ns;
    for (std::int64_t spans = pick(1, 12); spans > 0; --spans) {
      const std::int64_t time = pick(1, 40);
      const auto power = static_cast<double>(pick(0, 100));
      peak.add(static_cast<double>(time), power * time);
      each_ns.insert(each_ns.end(), time, power);
    }
    const std::int64_t width = std::min<std::int64_t>(window, each_ns.size());
    double most = 0;
    for (auto first = each_ns.begin(); each_ns.end() - first >= width; ++first)
      most = std::max(most, std::accumulate(first, first + width, 0.0) / width);
    RC_ASSERT(std::abs(peak.peak_mw() - most) < 1e-9);
  });
}

}  // namespace
}  // namespace vp_npu

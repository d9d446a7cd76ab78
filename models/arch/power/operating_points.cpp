#include "models/arch/power/operating_points.hpp"

#include <locale>
#include <sstream>

#include "models/arch/hardware.hpp"

namespace vp_npu {
namespace {

constexpr const char* kKey = "power.operating_points";
constexpr std::size_t kMostPoints = 16;
constexpr double kHighestVolts = 5;

[[noreturn]] void refuse(const Hardware& hardware, const std::string& problem) {
  const auto origin = hardware.origins.find(kKey);
  throw InputError(origin == hardware.origins.end() ? Origin{"", kKey} : origin->second, problem,
                   "list shares of clock_mhz with their voltages, such as \"100%@0.8V, 50%@0.6V\"");
}

bool skip(std::istream& text, const std::string& letters) {
  for (const char wanted : letters) {
    if (char letter = 0; !(text >> letter) || letter != wanted) return false;
  }
  return true;
}

}  // namespace

std::vector<OperatingPoint> operating_points(const Hardware& hardware) {
  std::istringstream text(hardware.platform.text(kKey));
  text.imbue(std::locale::classic());
  std::vector<OperatingPoint> points;
  do {
    double percent = 0;
    double volts = 0;
    if (!(text >> percent) || !skip(text, "%@") || !(text >> volts) || !skip(text, "V"))
      refuse(hardware, "point " + std::to_string(points.size()) + " cannot be read");
    if (percent < 1 || volts <= 0 || volts > kHighestVolts)
      refuse(hardware, "a point needs at least 1% of the clock, and above 0 and at most 5 V");
    if (points.empty() && percent != 100) refuse(hardware, "the first point is not at 100%");
    const OperatingPoint point{hardware.clock_mhz() * (percent / 100), volts};
    if (!points.empty() &&
        (point.clock_mhz >= points.back().clock_mhz || volts > points.back().volts)) {
      refuse(hardware, "each point must be slower than the one before, at no higher a voltage");
    }
    points.push_back(point);
    if ((text >> std::ws).peek() == ',') text.ignore();
  } while (!(text >> std::ws).eof());
  if (points.size() > kMostPoints) refuse(hardware, "there are more than 16 points");
  return points;
}

}  // namespace vp_npu

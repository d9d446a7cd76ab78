#include "traces/timeline/gtkwave_save.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fmt/format.h>
#include <vector>

namespace vp_npu {
namespace {

// GTKWave's flags for the lines that follow.
constexpr const char* kGroupBegin = "@800200";
constexpr const char* kGroupEnd = "@1000200";
constexpr const char* kBinary = "@28";
constexpr const char* kHexadecimal = "@22";
constexpr const char* kDecimal = "@24";
constexpr const char* kText = "@20";
constexpr const char* kStaircase = "@8024";
constexpr const char* kMoreHeight = "@20000\n-";

// Its zoom is the logarithm of the time in a frame of 200 pixels.
constexpr double kFramesInView = 3.2;

bool is_a_rate(const std::string& scope) {
  return scope == "average" || scope == "power";
}

// A VCD of ours has its last time near its end.
double last_time(std::istream& vcd) {
  constexpr std::streamoff kTailBytes = 1 << 16;
  double time = 1;
  vcd.seekg(std::max<std::streamoff>(
      0, std::streamoff{vcd.seekg(0, std::ios::end).tellg()} - kTailBytes));
  for (std::string line; std::getline(vcd, line);) {
    if (line.rfind('#', 0) == 0) time = std::max(time, std::strtod(&line[1], nullptr));
  }
  vcd.clear();
  vcd.seekg(0);
  return time;
}

void write_signal(std::istream& vcd, const std::vector<std::string>& scopes, std::ostream& out) {
  std::string type;
  int bits = 0;
  std::string code;
  std::string name;
  vcd >> type >> bits >> code >> name;
  const bool is_curve = type == "integer" && is_a_rate(scopes.back());
  const bool is_bus = type == "wire" && bits > 1;
  out << (is_curve            ? kStaircase
          : type == "integer" ? kDecimal
          : type == "string"  ? kText
          : is_bus            ? kHexadecimal
                              : kBinary)
      << fmt::format("\n{}.{}{}\n", fmt::join(scopes, "."), name,
                     is_bus ? fmt::format("[{}:0]", bits - 1) : "");
  if (is_curve) out << kMoreHeight << '\n';
}

}  // namespace

void write_gtkwave_save(std::istream& vcd, const std::string& vcd_name, std::ostream& out) {
  // GTKWave takes the way from the saved file to the dump, and follows it from where the file is.
  out << fmt::format("[dumpfile] \"/{}\"\n[savefile] \"/saved.gtkw\"\n", vcd_name)
      << "[timestart] 0\n[size] 1280 900\n[signals_width] 320\n";
  out << fmt::format("*{:.2f} -1\n", -std::log2(std::max(1.0, last_time(vcd) / kFramesInView)));
  std::vector<std::string> scopes;
  for (std::string word; vcd >> word && word != "$enddefinitions";) {
    if (word == "$var") {
      write_signal(vcd, scopes, out);
    } else if (word == "$scope") {
      vcd >> word >> scopes.emplace_back();
      if (scopes.size() > 1) out << kGroupBegin << "\n-" << scopes.back() << '\n';
    } else if (word == "$upscope") {
      if (scopes.size() > 1) out << kGroupEnd << "\n-" << scopes.back() << '\n';
      scopes.pop_back();
    }
  }
}

}  // namespace vp_npu

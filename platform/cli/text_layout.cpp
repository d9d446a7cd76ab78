#include "platform/cli/text_layout.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <sstream>

namespace vp_npu {
namespace {

constexpr std::size_t kLineWidth = 100;

std::string scaled(double value, const std::vector<const char*>& units) {
  std::size_t unit = 0;
  for (; value >= 999.95 && unit + 1 < units.size(); ++unit) value /= 1000;
  return fmt::format("{:.{}f} {}", value, unit == 0 ? 0 : value < 100 ? 2 : 1, units[unit]);
}

}  // namespace

std::string time_text(double time_ms) {
  return scaled(time_ms * 1e6, {"ns", "us", "ms", "s"});
}

std::string size_text(double bytes) {
  return scaled(bytes, {"B", "kB", "MB", "GB", "TB"});
}

std::string rate_text(double per_second) {
  if (per_second < 1) return fmt::format("{:.3g}", per_second);
  return fmt::format("{:.{}f}", per_second, per_second < 100 ? 2 : per_second < 1000 ? 1 : 0);
}

std::string energy_text(double energy_mj) {
  if (energy_mj >= 1e3) return rate_text(energy_mj / 1e3) + " J";
  return energy_mj >= 1 ? rate_text(energy_mj) + " mJ" : rate_text(energy_mj * 1e3) + " uJ";
}

std::string milliwatts_text(double power_mw) {
  return fmt::format("{:.0f} mW", power_mw);
}

std::string percent_text(double share) {
  return fmt::format("{:.1f}%", 100 * share);
}

std::string table_text(const std::vector<TextRow>& rows, const std::string& alignment) {
  std::vector<std::size_t> widths(alignment.size());
  for (const TextRow& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::string text;
  for (const TextRow& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string padding(widths[column] - row[column].size(), ' ');
      text += "  " + (alignment[column] == 'l' ? row[column] + padding : padding + row[column]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string paragraph_text(const std::string& label, const std::string& text) {
  std::string lines;
  std::string line = label;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (line.size() > label.size() && line.size() + word.size() >= kLineWidth) {
      lines += line + '\n';
      line.assign(label.size(), ' ');
    }
    line += (line.size() > label.size() ? " " : "") + word;
  }
  return lines + line + '\n';
}

std::string entry_text(const std::string& label, const std::string& text) {
  return paragraph_text(fmt::format("{:<10}", label), text);
}

}  // namespace vp_npu

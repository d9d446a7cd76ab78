#include "platform/cli/sweep/sweep_summary.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "models/arch/config/wording.hpp"
#include "platform/cli/text_layout.hpp"

namespace vp_npu {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t kShownRows = 12;

std::string plain(const Json& value) {
  if (value.is_number_float()) return rate_text(value);
  return value.is_string() ? value.get<std::string>() : value.is_null() ? "-" : value.dump();
}

// In full, where a figure is rounded.
std::string setting_text(const Json& value) {
  return value.is_number() ? value.dump() : plain(value);
}

std::string without_section(const std::string& key) {
  return starts_with(key, "hardware.") ? key.substr(key.find('.') + 1) : key;
}

std::string design_text(const Json& row, const Json& table) {
  std::vector<std::string> settings;
  for (const auto& [key, value] : row["settings"].items())
    settings.push_back(without_section(key) + "=" + setting_text(value));
  std::vector<std::string> figures;
  for (const Json& objective : table["objectives"]) {
    const std::string metric = objective["metric"];
    figures.push_back(metric + " " + plain(row["metrics"][metric]));
  }
  return fmt::format("point {}, {}: {}", row["point"].dump(), fmt::join(settings, " "),
                     fmt::join(figures, ", "));
}

std::string front_text(const Json& table, const char* mark, const char* title) {
  std::vector<const Json*> front;
  for (const Json& row : table["points"]) {
    if (row[mark] == true) front.push_back(&row);
  }
  if (front.empty()) return "";
  std::stable_sort(front.begin(), front.end(), [](const Json* one, const Json* other) {
    return (*one)["metrics"]["area_mm2"] < (*other)["metrics"]["area_mm2"];
  });
  std::vector<TextRow> rows{{"point"}};
  for (const Json& key : table["keys"]) rows[0].push_back(without_section(key));
  for (const Json& objective : table["objectives"]) rows[0].push_back(objective["metric"]);
  for (std::size_t index = 0; index < std::min(front.size(), kShownRows); ++index) {
    const Json& row = *front[index];
    TextRow& cells = rows.emplace_back(TextRow{row["point"].dump()});
    for (const Json& key : table["keys"])
      cells.push_back(setting_text(row["settings"].value(key.get<std::string>(), Json())));
    for (const Json& objective : table["objectives"])
      cells.push_back(plain(row["metrics"][objective["metric"].get<std::string>()]));
  }
  return fmt::format("\n{}: {} points{}\n", title, front.size(),
                     front.size() > kShownRows ? ", the smallest first" : "") +
         table_text(rows, std::string(rows[0].size(), 'r'));
}

}  // namespace

std::string sweep_summary(const Json& table, std::size_t new_points, const OutputFolder& files) {
  const Json& points = table["points"];
  const auto count = [&](const char* key, const Json& value) {
    return std::count_if(points.begin(), points.end(),
                         [&](const Json& row) { return row.value(key, Json()) == value; });
  };
  std::string text = entry_text(
      "Sweep", fmt::format("{}: {} points, of which {} ran now. {} meet the constraints, {} miss "
                           "one, {} are infeasible and {} failed.",
                           plain(table["sweep"]), points.size(), new_points,
                           count("constraints_met", true), count("constraints_met", false),
                           count("status", "infeasible"), count("status", "failed")));
  const Json& smallest = table["smallest_within_constraints"];
  const bool some_miss = count("constraints_met", false) != 0;
  text += some_miss && !smallest.is_null() ? front_text(table, "pareto_within_constraints",
                                                        "Pareto front within the constraints")
                                           : front_text(table, "pareto", "Pareto front");
  text += "\n";
  if (!smallest.is_null() && !points[smallest.get<std::size_t>()]["constraints"].empty())
    text += entry_text("Smallest", design_text(points[smallest.get<std::size_t>()], table));
  if (!table["next_smaller"].is_null()) {
    const Json& row = points[table["next_smaller"].get<std::size_t>()];
    text += entry_text(smallest.is_null() ? "Closest" : "Smaller",
                       design_text(row, table) + ". " + plain(row["reason"]));
  }
  for (const char* status : {"infeasible", "failed"}) {
    const auto first = std::find_if(points.begin(), points.end(),
                                    [&](const Json& row) { return row["status"] == status; });
    if (first == points.end()) continue;
    text += entry_text(
        "Not run", fmt::format("point {} is the first {} one: {}", plain((*first)["point"]), status,
                               plain((*first)["reason"])));
  }
  return text + entry_text("Files", files.listing());
}

}  // namespace vp_npu

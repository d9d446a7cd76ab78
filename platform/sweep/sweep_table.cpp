#include "platform/sweep/sweep_table.hpp"

#include <algorithm>
#include <utility>

#include "models/arch/config/format_versions.hpp"

namespace vp_npu {
namespace {

using Json = SweepTable::Json;

bool has_number(const Json& row, const std::string& metric) {
  return row.contains("metrics") && row["metrics"][metric].is_number();
}

// Larger is better. Empty if the row lacks one of them.
std::vector<double> scores_of(const Json& row, const std::vector<Objective>& objectives) {
  std::vector<double> scores;
  for (const auto& [metric, maximises] : objectives) {
    if (!has_number(row, metric)) return {};
    scores.push_back(row["metrics"][metric].get<double>() * (maximises ? 1 : -1));
  }
  return scores;
}

std::string misses_of(const Json& constraints) {
  std::string text;
  for (const auto& [name, verdict] : constraints.items()) {
    if (verdict["met"] != false) continue;
    text += (text.empty() ? "" : ". ") + name + " is missed: " + verdict.value("remedy", "");
  }
  return text;
}

// Of a value over its limit.
double worst_excess(const Json& row) {
  double worst = 0;
  for (const Json& verdict : row["constraints"]) {
    if (verdict["met"] == false)
      worst = std::max(worst, verdict["value"].get<double>() / verdict["limit"].get<double>());
  }
  return worst;
}

// A spreadsheet would run a text that starts like a formula.
std::string csv_cell(const Json& value) {
  if (value.is_null()) return "";
  if (value.is_number() || value.is_boolean()) return value.dump();
  std::string text = value.is_string() ? value.get<std::string>() : value.dump();
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
  if (text.find_first_of(",\";\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

Json flat_row(const Json& row, const Json& table) {
  Json cells{{"point", row["point"]}};
  for (const Json& key : table["keys"])
    cells[key.get<std::string>()] = row["settings"].value(key.get<std::string>(), Json());
  cells["status"] = row["status"];
  for (const Json& metric : table["metrics"]) {
    const std::string name = metric;
    if (!cells.contains(name))
      cells[name] = row.contains("metrics") ? row["metrics"][name] : Json();
  }
  for (const char* name : {"constraints_met", "pareto", "pareto_within_constraints", "reason"})
    cells[name] = row.value(name, Json());
  return cells;
}

}  // namespace

void SweepTable::add(const Json& record, const std::string& file) {
  Json row{{"point", rows_.size()}, {"settings", Json::object()}};
  for (const auto& [key, value] : sweep_.points.at(rows_.size()))
    row["settings"][key] = Json::parse(value);
  if (record.contains("result")) {
    const Json& result = record["result"];
    const std::string misses = misses_of(result["constraints"]);
    row.update({{"status", "ok"},
                {"reason", misses},
                {"mode", result["mode"]},
                {"notices", result["notices"]},
                {"metrics", metrics_of(result, sweep_.objectives, sweep_.area)},
                {"constraints", result["constraints"]},
                {"constraints_met", misses.empty()},
                {"file", file}});
  } else {
    row.update({{"status", record["status"]}, {"reason", record["reason"]}});
  }
  rows_.push_back(std::move(row));
}

std::vector<Objective> SweepTable::objectives() const {
  if (!sweep_.objectives.empty()) return sweep_.objectives;
  const auto is_there = [&](const char* metric) {
    return std::any_of(rows_.begin(), rows_.end(),
                       [&](const Json& row) { return has_number(row, metric); });
  };
  const Objective speed = is_there("realtime_factor") ? Objective{"realtime_factor", true}
                          : is_there("tokens_per_s")  ? Objective{"tokens_per_s", true}
                                                      : Objective{"total_ms", false};
  return {speed, {"energy_mj", false}, {"area_mm2", false}};
}

void SweepTable::mark_front(const char* name, bool needs_constraints) {
  const std::vector<Objective> goals = objectives();
  std::vector<Json*> candidates;
  std::vector<std::vector<double>> scores;
  for (Json& row : rows_) {
    row[name] = false;
    const std::vector<double> own = scores_of(row, goals);
    if (own.empty() || (needs_constraints && row["constraints_met"] != true)) continue;
    candidates.push_back(&row);
    scores.push_back(own);
  }
  const std::vector<bool> front = pareto_front(scores);
  for (std::size_t index = 0; index < front.size(); ++index)
    (*candidates[index])[name] = front[index];
}

// The smallest design that meets the constraints, and the smaller one that comes closest to them.
// Among equals, the objectives decide in their order.
void SweepTable::add_answer(Json& table) const {
  const std::vector<Objective> goals = objectives();
  const auto area_of = [](const Json& row) { return row["metrics"]["area_mm2"].get<double>(); };
  const auto least = [&](const auto& cost_of, const auto& counts) {
    const auto rank = [&](const Json& row) {
      return std::pair(-cost_of(row), scores_of(row, goals));
    };
    const Json* best = nullptr;
    for (const Json& row : rows_) {
      if (row["status"] == "ok" && counts(row) && (best == nullptr || rank(row) > rank(*best)))
        best = &row;
    }
    return best;
  };
  const Json* smallest =
      least(area_of, [](const Json& row) { return row["constraints_met"] == true; });
  const Json* next = least(worst_excess, [&](const Json& row) {
    return smallest == nullptr || area_of(row) < area_of(*smallest);
  });
  table["smallest_within_constraints"] = smallest == nullptr ? Json() : (*smallest)["point"];
  table["next_smaller"] = next == nullptr ? Json() : (*next)["point"];
}

Json SweepTable::finish() && {
  Json table{{"format", kSweepFormat},      {"sweep", sweep_.name},
             {"keys", sweep_.keys},         {"metrics", Json::array()},
             {"objectives", Json::array()}, {"area_prices_mm2", sweep_.area}};
  const auto ran = std::find_if(rows_.begin(), rows_.end(),
                                [](const Json& row) { return row.contains("metrics"); });
  const Json some = ran == rows_.end() ? Json::object() : (*ran)["metrics"];
  for (const auto& metric : some.items()) {
    const auto has_it = [&](const Json& row) {
      return row.contains("metrics") && !row["metrics"][metric.key()].is_null();
    };
    if (std::any_of(rows_.begin(), rows_.end(), has_it)) table["metrics"].push_back(metric.key());
  }
  for (const Objective& objective : objectives()) {
    const auto has_it = [&](const Json& row) { return has_number(row, objective.metric); };
    if (ran != rows_.end() && std::none_of(rows_.begin(), rows_.end(), has_it)) {
      throw InputError({sweep_.source, "objectives", objective.metric},
                       "no point's result has such a number",
                       "choose another; the points are kept, and will not run again");
    }
    table["objectives"].push_back(
        {{"metric", objective.metric}, {"goal", objective.maximises ? "max" : "min"}});
  }
  mark_front("pareto", /*needs_constraints=*/false);
  mark_front("pareto_within_constraints", /*needs_constraints=*/true);
  add_answer(table);
  table["points"] = std::move(rows_);
  return table;
}

void write_csv(const Json& table, std::ostream& out) {
  const auto write_line = [&](const Json& cells, bool names) {
    const char* separator = "";
    for (const auto& [name, value] : cells.items())
      out << std::exchange(separator, ",") << csv_cell(names ? Json(name) : value);
    out << "\r\n";
  };
  write_line(flat_row(table["points"].front(), table), /*names=*/true);
  for (const Json& row : table["points"]) write_line(flat_row(row, table), /*names=*/false);
}

}  // namespace vp_npu

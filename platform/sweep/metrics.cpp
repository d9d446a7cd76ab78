#include "platform/sweep/metrics.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <nlohmann/json.hpp>
#include <numeric>

#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kArea = "area_mm2";

struct NamedMetric {
  const char* name;
  const char* path;
};

constexpr std::array<NamedMetric, 10> kMetrics{
    {{"tokens_per_s", "phases.decode.tokens_per_s"},
     {"ttft_ms", "ttft_ms"},
     {"total_ms", "total_ms"},
     {"realtime_factor", "realtime_factor"},
     {"energy_mj", "power.energy_mj"},
     {"energy_per_token_mj", "phases.decode.energy_per_token_mj"},
     {"avg_power_mw", "power.avg_power_mw"},
     {"peak_power_mw", "power.peak_power_mw"},
     {"prefill_bound", "phases.prefill.bound"},
     {"decode_bound", "phases.decode.bound"}}};

Json value_at(const Json& result, const std::string& path) {
  const Json* place = &result;
  for (std::size_t first = 0; first <= path.size();) {
    const std::size_t end = std::min(path.find('.', first), path.size());
    const auto found = place->find(path.substr(first, end - first));
    if (found == place->end()) return nullptr;
    place = &*found;
    first = end + 1;
  }
  return *place;
}

bool is_better_when_larger(const std::string& metric) {
  const std::array words{"tokens_per_s", "realtime_factor", "utilization", "tops"};
  return std::any_of(words.begin(), words.end(),
                     [&](const char* word) { return metric.find(word) != std::string::npos; });
}

}  // namespace

std::vector<std::string> metric_names() {
  std::vector<std::string> names{kArea};
  for (const NamedMetric& named : kMetrics) {
    if (std::string(named.name).find("bound") == std::string::npos) names.emplace_back(named.name);
  }
  return names;
}

Objective parse_objective(const std::string& text, const Origin& origin) {
  const std::size_t colon = text.find(':');
  const std::string metric = text.substr(colon + 1);
  const std::string goal = colon == std::string::npos ? "" : text.substr(0, colon);
  if (!goal.empty() && goal != "max" && goal != "min")
    throw InputError(origin, "unknown goal", "use max or min");
  const std::vector<std::string> names = metric_names();
  if (metric.find('.') == std::string::npos && std::count(names.begin(), names.end(), metric) == 0)
    throw InputError(origin, "unknown metric", suggest_choice(metric, names));
  return {metric, goal.empty() ? is_better_when_larger(metric) : goal == "max"};
}

Json metrics_of(const Json& result, const std::vector<Objective>& objectives,
                const AreaPrices& area) {
  Json metrics{{kArea, area_mm2(result.at("hardware"), area)}};
  for (const NamedMetric& named : kMetrics) metrics[named.name] = value_at(result, named.path);
  for (const Objective& objective : objectives) {
    if (!metrics.contains(objective.metric))
      metrics[objective.metric] = value_at(result, objective.metric);
  }
  return metrics;
}

// In falling order, a row can only be beaten by one before it, and then by one on the front too.
std::vector<bool> pareto_front(const std::vector<std::vector<double>>& rows) {
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](auto one, auto other) { return rows[one] > rows[other]; });
  std::vector<bool> is_on_front(rows.size());
  std::vector<std::size_t> front;
  for (const std::size_t index : order) {
    const std::vector<double>& row = rows[index];
    const auto beats = [&](std::size_t other) {
      return rows[other] != row &&
             std::equal(row.begin(), row.end(), rows[other].begin(), std::less_equal<>());
    };
    is_on_front[index] = std::none_of(front.begin(), front.end(), beats);
    if (is_on_front[index]) front.push_back(index);
  }
  return is_on_front;
}

}  // namespace vp_npu

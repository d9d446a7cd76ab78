// The figures by which a sweep compares its points.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "models/arch/config/input_error.hpp"
#include "platform/sweep/area.hpp"

namespace vp_npu {

struct Objective {
  std::string metric;  // a short name, or a dotted path into result.json
  bool maximises;
};

// The short names of the metrics that are numbers.
std::vector<std::string> metric_names();

// "NAME", "max:NAME" or "min:NAME". Throws InputError.
Objective parse_objective(const std::string& text, const Origin& origin);

// All that have a short name, and the objectives. Null for one that the result lacks.
nlohmann::ordered_json metrics_of(const nlohmann::ordered_json& result,
                                  const std::vector<Objective>& objectives, const AreaPrices& area);

// For each row: whether no other is at least as good in every column and better in one. Larger is
// better.
std::vector<bool> pareto_front(const std::vector<std::vector<double>>& rows);

}  // namespace vp_npu

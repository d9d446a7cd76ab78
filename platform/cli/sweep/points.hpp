// One point of a sweep: what it depends on, and its run.
#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>

#include "platform/cli/options/options.hpp"
#include "platform/sweep/sweep_file.hpp"

namespace vp_npu {

struct Point {
  Options options;
  std::string inputs;   // all that its result depends on, as text
  std::string refusal;  // instead, if its keys do not go together
  std::vector<std::string> notices;
  std::optional<InputError> unknown_key;  // if that is the refusal
};

// The sweep's own --hardware and --set lie between the base and a point's keys.
std::vector<Point> plan_points(const Sweep& sweep, const Options& options,
                               const std::filesystem::path& inline_workload);

// Gives the record for a SweepTable. Works once per process.
nlohmann::ordered_json run_point(const Point& point);

}  // namespace vp_npu

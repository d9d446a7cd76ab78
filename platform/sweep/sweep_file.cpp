#include "platform/sweep/sweep_file.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <set>

#include "models/arch/config/json_node.hpp"
#include "models/arch/config/lenient_json.hpp"
#include "models/arch/config/setting_checks.hpp"
#include "models/arch/config/wording.hpp"
#include "models/arch/limits.hpp"

namespace vp_npu {
namespace {

using Json = nlohmann::ordered_json;

constexpr double kLargestInRange = 1e15;

using Axis = std::vector<Choices>;

void check_count(const JsonNode& node, double points) {
  if (points <= kMostSweepPoints) return;
  node.refuse("the sweep is " + over_limit(kMostSweepPoints, "points"), "split it");
}

// As the axes have them, `hardware` and `model` are files, and not sections.
void choose(const std::string& key, const JsonNode& value, Choices& choices) {
  check_key_limits({value.source, key}, choices.size());
  if (value.json.is_object() && !value.json.empty()) {
    for (const auto& [name, inner] : value.members())
      choose(key.empty() ? name : fmt::format("{}.{}", key, name), inner, choices);
    return;
  }
  const auto is_it = [&](const auto& choice) { return choice.first == key; };
  if (std::any_of(choices.begin(), choices.end(), is_it))
    value.refuse("the key appears twice, in two spellings", "remove one of them");
  const bool is_file = names_a_file(key) && value.json.is_string();
  choices.emplace_back(key, is_file ? Json(value.path()).dump() : value.json.dump());
}

Choices choices_in(const JsonNode& node) {
  Choices choices;
  for (const auto& [key, value] : node.members()) choose(key, value, choices);
  return choices;
}

void read_base(const JsonNode& node, Sweep& sweep) {
  if (node.json.is_string()) return choose("workload", node, sweep.base);
  if (!node.json.is_object())
    node.refuse("this is no workload", "name one, or give an object with its keys");
  if (!node.has("workload") && !(node.has("model") && node.json["model"].is_string())) {
    sweep.inline_workload = node.json.dump();
    return;
  }
  for (const auto& [key, value] : node.members()) {
    if (key != "set") {
      choose(key, value, sweep.base);
    } else if (!value.json.is_null()) {
      for (const auto& [name, inner] : value.members()) choose(name, inner, sweep.base);
    }
  }
}

Axis read_range(const std::string& key, const JsonNode& node) {
  std::vector<std::string> names;
  for (const Parameter& parameter : range_keys()) names.push_back(parameter.name);
  node.allow_only(names);
  if (!node.has("from") || !node.has("to") || node.has("step") == node.has("factor"))
    node.refuse("this is no range", "give from, to, and either step or factor");
  const bool adds = node.has("step");
  const double first = node["from"].real(kLargestInRange);
  const double last = node["to"].real(kLargestInRange);
  const double stride = node[adds ? "step" : "factor"].real(kLargestInRange);
  if (first > last || stride <= (adds ? 0 : 1) || (!adds && first == 0))
    node.refuse("the range never reaches its end", "make it rise from `from` to `to`");
  Axis values;
  for (double value = first; value <= last * (1 + 1e-12);) {
    values.push_back({{key, fmt::format("{:.15g}", value)}});
    check_count(node, static_cast<double>(values.size()));
    value = adds ? first + stride * static_cast<double>(values.size()) : value * stride;
  }
  return values;
}

// A value that is an object sets several keys of that section together.
Axis read_axis(const std::string& key, const JsonNode& node) {
  if (node.json.is_object()) return read_range(key, node);
  check_count(node, static_cast<double>(node.json.size()));
  Axis values;
  for (const JsonNode& item : node.items()) choose(key, item, values.emplace_back());
  return values;
}

// With what it takes to hold them.
double bytes_held(const Choices& choices) {
  double bytes = 0;
  for (const auto& choice : choices)
    bytes += sizeof(choice) + choice.first.size() + choice.second.size();
  return bytes;
}

// Holds the axes against the limits before it combines them.
class Grid {
 public:
  explicit Grid(Sweep& sweep)
      : sweep_(sweep), point_bytes_(bytes_held(sweep.base) + sweep.inline_workload.size()) {}

  void add(Axis axis, const JsonNode& node) {
    points_ *= static_cast<double>(axis.size());
    check_count(node, points_);
    const std::set<std::string> earlier(sweep_.keys.begin(), sweep_.keys.end());
    std::set<std::string> own;
    for (const Choices& value : axis) {
      point_bytes_ += bytes_held(value) / static_cast<double>(axis.size());
      for (const auto& [key, text] : value) {
        if (earlier.count(key) != 0)
          node.refuse(key + " has values already", "vary it in one place");
        if (!own.insert(key).second) continue;
        check_key_limits({node.source, key}, sweep_.keys.size());
        sweep_.keys.push_back(key);
      }
    }
    if (points_ * point_bytes_ > kMaxSweepBytes) {
      node.refuse("the settings of all points together are " + over_limit(kMaxSweepBytes),
                  "split the sweep, or move what does not vary into a workload file");
    }
    axes_.push_back(std::move(axis));
  }

  // The last axis changes fastest.
  std::vector<Choices> points() const {
    std::vector<Choices> all(static_cast<std::size_t>(points_));
    std::size_t run = all.size();
    for (const Axis& axis : axes_) {
      run /= axis.size();
      for (std::size_t index = 0; index < all.size(); ++index) {
        const Choices& value = axis[index / run % axis.size()];
        all[index].insert(all[index].end(), value.begin(), value.end());
      }
    }
    return all;
  }

 private:
  Sweep& sweep_;
  std::vector<Axis> axes_;
  double points_ = 1;
  double point_bytes_;  // on average
};

Objective read_objective(const JsonNode& node) {
  const auto parse = [&](const std::string& text) {
    return parse_objective(text, {node.source, node.key, text});
  };
  if (!node.json.is_object()) return parse(node.text());
  node.allow_only({"metric", "goal"});
  if (!node.has("metric")) node.refuse("metric is missing", "name one, such as tokens_per_s");
  return parse((node.has("goal") ? node["goal"].choice({"max", "min"}) + ":" : "") +
               node["metric"].text());
}

void read_area(const JsonNode& node, AreaPrices& prices) {
  std::vector<std::string> names;
  for (const auto& [name, price] : prices) names.push_back(name);
  node.allow_only(names);
  for (auto& [name, price] : prices) {
    if (node.has(name.c_str())) price = node[name].real(kHighestAreaPrice);
  }
}

}  // namespace

bool names_a_file(const std::string& key) {
  return key == "workload" || key == "hardware" || key == "model";
}

const std::vector<Parameter>& range_keys() {
  static const std::vector<Parameter> keys{
      Parameter::real("from", 0, 0, kLargestInRange, "the first value"),
      Parameter::real("to", 0, 0, kLargestInRange, "no value is above this"),
      Parameter::real("step", 0, 0, kLargestInRange, "is added for the next value"),
      Parameter::real("factor", 0, 1, kLargestInRange, "multiplies for the next value")};
  return keys;
}

Sweep read_sweep(const std::filesystem::path& file) {
  const Json json = read_settings_json(file);
  const JsonNode root{json, file.string(), ""};
  root.allow_only({"description", "base", "axes", "points", "objectives", "area"});
  if (!root.has("base")) root.refuse("base is missing", "name a workload, such as llama-3.2-1b");
  if (!root.has("axes") && !root.has("points"))
    root.refuse("nothing varies", R"(give "axes": {"hardware.sram.size_kb": [256, 512]})");

  if (root.has("description")) root["description"].text();

  Sweep sweep{file.stem().string(), file.string()};
  sweep.area = usual_area_prices();
  read_base(root["base"], sweep);
  Grid grid(sweep);
  if (root.has("points")) {
    check_count(root["points"], static_cast<double>(root["points"].json.size()));
    Axis listed;
    for (const JsonNode& point : root["points"].items()) listed.push_back(choices_in(point));
    grid.add(std::move(listed), root["points"]);
  }
  if (root.has("axes")) {
    for (const auto& [key, values] : root["axes"].members())
      grid.add(read_axis(key, values), values);
  }
  sweep.points = grid.points();
  if (root.has("objectives") && !root["objectives"].json.empty()) {
    for (const JsonNode& objective : root["objectives"].items())
      sweep.objectives.push_back(read_objective(objective));
  }
  if (root.has("area")) read_area(root["area"], sweep.area);
  return sweep;
}

}  // namespace vp_npu

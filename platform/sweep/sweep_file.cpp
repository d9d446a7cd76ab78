#include "platform/sweep/sweep_file.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "models/arch/config/json_node.hpp"
#include "models/arch/config/lenient_json.hpp"

namespace vp_npu {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t kMostPoints = 100'000;

void check_count(const JsonNode& node, double points) {
  if (points <= kMostPoints) return;
  node.refuse(fmt::format("the sweep would have over {} points", kMostPoints), "split it");
}

// As the axes have them, `hardware` and `model` are files, and not sections.
void choose(const std::string& key, const JsonNode& value, Choices& choices) {
  if (names_a_file(key) && value.json.is_string()) {
    choices.emplace_back(key, Json(value.path()).dump());
  } else if (value.json.is_object() && !value.json.empty()) {
    for (const auto& [name, inner] : value.json.items())
      choose(key.empty() ? name : fmt::format("{}.{}", key, name), value[name], choices);
  } else {
    choices.emplace_back(key, value.json.dump());
  }
}

Choices choices_in(const JsonNode& node) {
  if (!node.json.is_object()) node.refuse("this must be an object", R"(write {"KEY": VALUE})");
  Choices choices;
  for (const auto& [key, value] : node.json.items()) choose(key, node[key], choices);
  return choices;
}

void read_base(const JsonNode& node, Sweep& sweep) {
  if (node.json.is_string()) return choose("workload", node, sweep.base);
  if (!node.json.is_object())
    node.refuse("this is no workload", "name one, or give an object with its keys");
  if (!node.has("workload") && !(node.has("model") && node.json["model"].is_string())) {
    sweep.inline_workload = node.json.dump(2);
    return;
  }
  for (const auto& [key, value] : node.json.items())
    choose(key == "set" ? "" : key, node[key], sweep.base);
}

std::vector<Choices> read_range(const std::string& key, const JsonNode& node) {
  node.allow_only({"from", "to", "step", "factor"});
  if (!node.has("from") || !node.has("to") || node.has("step") == node.has("factor"))
    node.refuse("this is no range", "give from, to, and either step or factor");
  const bool adds = node.has("step");
  const double first = node["from"].real(1e15);
  const double last = node["to"].real(1e15);
  const double stride = node[adds ? "step" : "factor"].real(1e15);
  if (first > last || stride <= (adds ? 0 : 1) || (!adds && first == 0))
    node.refuse("the range never reaches its end", "make it rise from `from` to `to`");
  std::vector<Choices> values;
  for (double value = first; value <= last * (1 + 1e-12);) {
    values.push_back({{key, fmt::format("{:.15g}", value)}});
    check_count(node, static_cast<double>(values.size()));
    value = adds ? first + stride * static_cast<double>(values.size()) : value * stride;
  }
  return values;
}

// A value that is an object sets several keys of that section together.
std::vector<Choices> read_axis(const std::string& key, const JsonNode& node) {
  if (node.json.is_object()) return read_range(key, node);
  std::vector<Choices> values;
  for (const JsonNode& item : node.items()) choose(key, item, values.emplace_back());
  return values;
}

void cross(const std::vector<Choices>& values, const JsonNode& node, Sweep& sweep) {
  check_count(node, static_cast<double>(values.size()) * static_cast<double>(sweep.points.size()));
  const std::vector<std::string> earlier = sweep.keys;
  for (const Choices& value : values) {
    for (const auto& [key, text] : value) {
      if (std::count(earlier.begin(), earlier.end(), key) != 0)
        node.refuse(key + " has values already", "vary it in one place");
      if (std::count(sweep.keys.begin(), sweep.keys.end(), key) == 0) sweep.keys.push_back(key);
    }
  }
  std::vector<Choices> points;
  for (const Choices& point : sweep.points) {
    for (const Choices& value : values) {
      Choices& both = points.emplace_back(point);
      both.insert(both.end(), value.begin(), value.end());
    }
  }
  sweep.points = std::move(points);
}

Objective read_objective(const JsonNode& node) {
  const auto parse = [&](const std::string& text) {
    return parse_objective(text, {node.source, node.key, text});
  };
  if (!node.json.is_object()) return parse(node.text());
  node.allow_only({"metric", "goal"});
  if (!node.has("metric")) node.refuse("metric is missing", "name one, such as tokens_per_s");
  return parse((node.has("goal") ? node["goal"].text() + ":" : "") + node["metric"].text());
}

void read_area(const JsonNode& node, AreaPrices& prices) {
  std::vector<std::string> names;
  for (const auto& [name, price] : prices) names.push_back(name);
  node.allow_only(names);
  for (auto& [name, price] : prices) {
    if (node.has(name.c_str())) price = node[name].real(1e6);
  }
}

}  // namespace

bool names_a_file(const std::string& key) {
  return key == "workload" || key == "hardware" || key == "model";
}

Sweep read_sweep(const std::filesystem::path& file) {
  const Json json = read_json_file(file);
  const JsonNode root{json, file.string(), ""};
  root.allow_only({"description", "base", "axes", "points", "objectives", "area"});
  if (!root.has("base")) root.refuse("base is missing", "name a workload, such as llama-3.2-1b");
  if (!root.has("axes") && !root.has("points"))
    root.refuse("nothing varies", R"(give "axes": {"hardware.sram.size_kb": [256, 512]})");

  Sweep sweep{file.stem().string(), {}, "", {}, {Choices()}, {}, usual_area_prices()};
  read_base(root["base"], sweep);
  if (root.has("points")) {
    std::vector<Choices> listed;
    for (const JsonNode& point : root["points"].items()) listed.push_back(choices_in(point));
    cross(listed, root["points"], sweep);
  }
  if (root.has("axes")) {
    const JsonNode axes = root["axes"];
    if (!axes.json.is_object()) axes.refuse("this must be an object", R"(write {"KEY": [VALUES]})");
    for (const auto& [key, values] : axes.json.items())
      cross(read_axis(key, axes[key]), axes[key], sweep);
  }
  if (root.has("objectives") && !root["objectives"].json.empty()) {
    for (const JsonNode& objective : root["objectives"].items())
      sweep.objectives.push_back(read_objective(objective));
  }
  if (root.has("area")) read_area(root["area"], sweep.area);
  return sweep;
}

}  // namespace vp_npu

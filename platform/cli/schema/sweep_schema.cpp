#include <fmt/format.h>

#include "platform/cli/schema/file_schemas.hpp"
#include "platform/sweep/sweep_file.hpp"

namespace vp_npu::schema {
namespace {

constexpr const char* kWorkload = "#/definitions/workload";
constexpr const char* kHardware = "#/definitions/hardware";

Json definition(const std::string& name) {
  return {{"$ref", "#/definitions/" + name}};
}

Json range() {
  Json schema = closed_object(Json::object());
  for (const Parameter& key : range_keys()) schema["properties"][key.name] = value_schema(key);
  const auto requiring = [](const Parameter& key) {
    return Json{{"required", Json::array({key.name})}};
  };
  schema["required"] = Json::array({range_keys()[0].name, range_keys()[1].name});
  schema["oneOf"] = {requiring(range_keys()[2]), requiring(range_keys()[3])};
  return schema;
}

Json objective() {
  const std::string names = fmt::format("{}", fmt::join(metric_names(), "|"));
  const Json metric{{"type", "string"},
                    {"pattern", "^((max|min):)?(" + names + "|[^:]*\\.[^:]*)$"},
                    {"examples", metric_names()},
                    {"description", "a metric, or a dotted path into result.json"}};
  Json spelt_out = closed_object(
      {{"metric", metric},
       {"goal", or_null(value_schema(Parameter::choice(
                    "", {"max", "min"}, "by default max for rates and utilisations")))}});
  spelt_out["required"] = {"metric"};
  return {{"anyOf", {metric, spelt_out}}};
}

Json area() {
  Json prices;
  for (const auto& [name, usual] : usual_area_prices()) {
    const Parameter price =
        Parameter::real(name, usual, 0, kHighestAreaPrice, "square millimetres for each " + name);
    prices[name] = with_default(or_null(value_schema(price)), price);
  }
  return closed_object(prices);
}

// What a point may set, and the axes that vary the same.
struct Variables {
  Json choices = Json::object();
  Json axes = Json::object();

  void add(const std::string& name, const Json& value, const Json& about) {
    const Json type = about.value("type", Json());
    const Json first_type = type.is_array() ? type[0] : type;
    const bool counts =
        first_type == "integer" || first_type == "number" || about.contains("anyOf");
    const Json axis =
        counts ? Json{{"anyOf", {list_of(value), definition("range")}}} : list_of(value);
    choices[name] = value;
    axes[name] = described(about.value("description", ""), axis);
  }

  void add_all(const Json& keys, const std::string& prefix, const char* pointer) {
    for (const std::string& path : paths_of(keys))
      add(prefix + path, reference(pointer, path), keys.value(path, Json::object()));
  }

  void add_file(const std::string& name, const char* description, const Json& section = false) {
    const Json about{{"description", description}};
    add(name, described(description, {{"anyOf", {{{"type", "string"}}, section}}}), about);
  }
};

}  // namespace

Json sweep_schema(const Catalogue& catalogue) {
  const Json hardware = hardware_key_schemas(catalogue);
  Variables variables;
  variables.add_all(workload_key_schemas(catalogue), "", kWorkload);
  variables.add_all(hardware, "hardware.", kHardware);
  variables.add_file("workload", "a workload's name or path");
  variables.add_file("hardware", "a preset or a path, or hardware keys", definition("hardware"));
  variables.add_file("model", "a checkpoint's path, or the model's keys",
                     reference(kWorkload, "model"));

  const Json names_its_workload{
      {"anyOf",
       {{{"required", {"workload"}}},
        {{"required", {"model"}}, {"properties", {{"model", {{"type", "string"}}}}}}}}};
  // A base takes all that a point does, and `set`, which a point does not.
  variables.choices["set"] =
      described("keys to change", {{"allOf", Json::array({definition("point")})}});
  const Json point{{"allOf", Json::array({definition("choices")})},
                   {"properties", {{"set", false}}}};
  const Json base{{"if", names_its_workload},
                  {"then", {{"anyOf", {{{"type", "string"}}, definition("choices")}}}},
                  {"else", definition("workload")}};

  Json choices = closed_object(variables.choices);
  Json axes = closed_object(variables.axes);
  const std::string sizes = pattern_below("graph.sizes");
  choices["patternProperties"][sizes] = graph_size();
  axes["patternProperties"][sizes] = {{"anyOf", {list_of(graph_size()), definition("range")}}};

  Json objectives = list_of(objective());
  objectives.erase("minItems");
  Json schema = closed_object(
      {{"description",
        or_null(value_schema({"", std::string(), "the question that the sweep asks"}))},
       {"base", described("a workload's name or path; a workload; or `workload` or `model`, with "
                          "`hardware` and `set`",
                          base)},
       {"axes",
        described("for each key a list of values or a range; all combinations run", or_null(axes))},
       {"points", described("settings, each of which is combined with the axes",
                            or_null(list_of(definition("point"))))},
       {"objectives", described("the metrics of the Pareto front, each perhaps after max: or min:",
                                or_null(objectives))},
       {"area", described("prices for the estimate of area", or_null(area()))}});
  schema["required"] = {"base"};
  schema["anyOf"] = {{{"required", {"axes"}}}, {{"required", {"points"}}}};
  schema["definitions"] = {{"range", range()},
                           {"point", point},
                           {"choices", choices},
                           {"workload", workload_schema(catalogue, kWorkload)},
                           {"hardware", nested(hardware, kHardware)}};
  return schema;
}

}  // namespace vp_npu::schema

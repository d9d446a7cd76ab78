#include "platform/cli/scenario/scenario.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "models/arch/config/lenient_json.hpp"
#include "models/arch/config/setting_checks.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;
using Words = std::vector<std::string>;

const Words& action_names() {
  static const Words names{"load_model",
                           "switch_model",
                           "unload_model",
                           "infer",
                           "process_batch",
                           "enable_kv_cache",
                           "disable_kv_cache",
                           "set_gpu_layers",
                           "enable_token_interrupts",
                           "disable_token_interrupts",
                           "set_watchdog"};
  return names;
}

// A value in the file, which knows its place.
struct Node {
  const Json& json;
  std::string source;
  std::string key;

  [[noreturn]] void refuse(const std::string& problem, const std::string& remedy) const {
    throw InputError({source, key, json.is_structured() ? "" : printable(json.dump())}, problem,
                     remedy);
  }

  bool has(const char* name) const { return json.contains(name) && !json[name].is_null(); }
  Node operator[](const std::string& name) const {
    return {json[name], source, key.empty() ? name : key + "." + name};
  }

  void allow_only(const Words& names) const {
    if (!json.is_object()) refuse("this must be an object", "write it as {\"key\": value}");
    for (const auto& [name, value] : json.items()) {
      if (std::count(names.begin(), names.end(), name) != 0) continue;
      throw InputError({source, (key.empty() ? "" : key + ".") + printable(name)}, "unknown key",
                       suggest_choice(name, names));
    }
  }

  std::vector<Node> items() const {
    if (!json.is_array() || json.empty()) refuse("this must be a list", "write it as [one, two]");
    std::vector<Node> nodes;
    for (const Json& item : json)
      nodes.push_back({item, source, fmt::format("{}[{}]", key, nodes.size())});
    return nodes;
  }

  template <class Value>
  Value checked(const Parameter& parameter) const {
    if (json.is_structured() || json.is_null()) refuse("this must be one value", "give one");
    Setting setting =
        parse_settings(Json{{"value", json}}.dump(), source, Layer::kWorkload).front();
    setting.origin.key = key;
    return std::get<Value>(checked_value(setting, parameter));
  }
  std::uint32_t count(double most = UINT32_MAX) const {
    return checked<std::int64_t>(Parameter::integer(key, 0, 0, most, ""));
  }
  float real(double most) const {
    return static_cast<float>(checked<double>(Parameter::real(key, 0, 0, most, "")));
  }
  bool flag() const { return checked<bool>(Parameter::flag(key, false, "")); }
  std::string text() const { return checked<std::string>({key, std::string()}); }
};

// A bare name that is not beside the file may be a shipped workload's.
std::string path_of(const Node& node) {
  const fs::path given = node.text();
  const fs::path beside = fs::path(node.source).parent_path() / given;
  std::error_code unreachable;
  return given.has_parent_path() || fs::exists(beside, unreachable) ? beside : given;
}

ModelConfig read_model(const Node& node) {
  node.allow_only({"model_path", "n_ctx", "set", "tokenizer_path", "chat"});
  if (!node.has("model_path")) node.refuse("model_path is missing", "name a model");
  ModelConfig config{path_of(node["model_path"])};
  if (node.has("n_ctx")) config.n_ctx = node["n_ctx"].count();
  if (node.has("tokenizer_path")) config.tokenizer_path = path_of(node["tokenizer_path"]);
  if (node.has("chat")) config.chat = node["chat"].flag();
  if (!node.has("set")) return config;
  const Node set = node["set"];
  if (!set.json.is_object()) set.refuse("this must be an object", R"(write {"decode.batch": 4})");
  for (const auto& [key, value] : set.json.items())
    config.settings.push_back(key + "=" + value.dump());
  return config;
}

InferenceRequest read_request(const Node& node) {
  node.allow_only({"prompt", "prompt_ids", "n_predict", "temperature", "top_k", "top_p", "seed"});
  if (node.has("prompt") == node.has("prompt_ids"))
    node.refuse("it needs one prompt", "give either prompt or prompt_ids");
  InferenceRequest request;
  if (node.has("prompt")) request.prompt = node["prompt"].text();
  if (node.has("prompt_ids")) {
    for (const Node& id : node["prompt_ids"].items()) request.prompt_ids.push_back(id.count());
  }
  if (node.has("n_predict")) request.n_predict = node["n_predict"].count();
  // As in a workload, these three ask for a draw.
  SamplingOptions& sampling = request.sampling;
  if (node.has("top_k") || node.has("top_p") || node.has("seed")) sampling.temperature = 1;
  if (node.has("temperature")) sampling.temperature = node["temperature"].real(1e3);
  if (node.has("top_k")) sampling.top_k = node["top_k"].count();
  if (node.has("top_p")) sampling.top_p = node["top_p"].real(1);
  if (node.has("seed")) sampling.seed = node["seed"].count();
  return request;
}

void read_argument(const Node& node, ScenarioStep& step) {
  switch (step.action) {
    case StepAction::kLoadModel:
    case StepAction::kSwitchModel:
      step.model = read_model(node);
      break;
    case StepAction::kInfer:
      step.requests.push_back(read_request(node));
      break;
    case StepAction::kProcessBatch:
      for (const Node& request : node.items()) step.requests.push_back(read_request(request));
      break;
    case StepAction::kEnableKvCache:
      step.prefers_sram = node.json != true && node.checked<std::string>(Parameter::choice(
                                                   node.key, {"dram", "sram"}, "")) == "sram";
      break;
    case StepAction::kSetGpuLayers:
    case StepAction::kEnableTokenInterrupts:
    case StepAction::kSetWatchdog:
      step.number = node.count();
      break;
    default:
      if (!node.flag()) node.refuse("the step would do nothing", "write true, or remove the step");
  }
}

ScenarioStep read_step(const Node& node) {
  const Words& names = action_names();
  Words keys = names;
  keys.emplace_back("may_fail");
  node.allow_only(keys);
  const auto is_given = [&](const std::string& name) { return node.json.contains(name); };
  if (std::count_if(names.begin(), names.end(), is_given) != 1)
    node.refuse("a step has one action", "give one of " + one_of(names));
  const auto name = std::find_if(names.begin(), names.end(), is_given);
  ScenarioStep step{static_cast<StepAction>(name - names.begin()),
                    node.has("may_fail") && node["may_fail"].flag()};
  read_argument(node[*name], step);
  return step;
}

}  // namespace

const std::string& name_of(StepAction action) {
  return action_names()[static_cast<std::size_t>(action)];
}

Scenario read_scenario(const fs::path& file) {
  const Json json = read_json_file(file);
  const Node root{json, file.string(), ""};
  root.allow_only({"description", "timing_only", "steps"});
  if (!root.has("steps")) root.refuse("steps is missing", "give a list of steps");
  Scenario scenario{file.stem().string(), root.has("timing_only") && root["timing_only"].flag()};
  for (const Node& step : root["steps"].items()) scenario.steps.push_back(read_step(step));
  return scenario;
}

}  // namespace vp_npu

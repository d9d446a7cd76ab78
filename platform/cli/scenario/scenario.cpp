#include "platform/cli/scenario/scenario.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "models/arch/config/json_node.hpp"
#include "models/arch/config/lenient_json.hpp"
#include "models/arch/config/settings.hpp"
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
                           "set_watchdog",
                           "load_adapter",
                           "unload_adapter",
                           "select_adapter"};
  return names;
}

ModelConfig read_model(const JsonNode& node) {
  node.allow_only({"model_path", "n_ctx", "set", "tokenizer_path", "chat", "approximate"});
  if (!node.has("model_path")) node.refuse("model_path is missing", "name a model");
  ModelConfig config{node["model_path"].path()};
  if (node.has("n_ctx")) config.n_ctx = node["n_ctx"].count();
  if (node.has("tokenizer_path")) config.tokenizer_path = node["tokenizer_path"].path();
  if (node.has("chat")) config.chat = node["chat"].flag();
  if (node.has("approximate")) config.approximate = node["approximate"].flag();
  if (!node.has("set")) return config;
  const JsonNode set = node["set"];
  if (!set.json.is_object()) set.refuse("this must be an object", R"(write {"decode.batch": 4})");
  parse_settings(set.json.dump(), set.source, Layer::kCommandLine);  // refuses a key given twice
  for (const auto& [key, value] : set.json.items())
    config.settings.push_back(key + "=" + value.dump());
  return config;
}

InferenceRequest read_request(const JsonNode& node) {
  node.allow_only(
      {"prompt", "prompt_ids", "n_predict", "temperature", "top_k", "top_p", "seed", "adapter"});
  if (node.has("prompt") == node.has("prompt_ids"))
    node.refuse("it needs one prompt", "give either prompt or prompt_ids");
  InferenceRequest request;
  if (node.has("prompt")) request.prompt = node["prompt"].text();
  if (node.has("prompt_ids")) {
    for (const JsonNode& id : node["prompt_ids"].items()) request.prompt_ids.push_back(id.count());
  }
  if (node.has("n_predict")) request.n_predict = node["n_predict"].count();
  if (node.has("adapter")) request.adapter = node["adapter"].text();
  // As in a workload, these three ask for a draw.
  SamplingOptions& sampling = request.sampling;
  if (node.has("top_k") || node.has("top_p") || node.has("seed")) sampling.temperature = 1;
  if (node.has("temperature"))
    sampling.temperature = static_cast<float>(node["temperature"].real(1e3));
  if (node.has("top_k")) sampling.top_k = node["top_k"].count();
  if (node.has("top_p")) sampling.top_p = static_cast<float>(node["top_p"].real(1));
  if (node.has("seed")) sampling.seed = node["seed"].count();
  return request;
}

void read_argument(const JsonNode& node, ScenarioStep& step) {
  switch (step.action) {
    case StepAction::kLoadModel:
    case StepAction::kSwitchModel:
      step.model = read_model(node);
      break;
    case StepAction::kInfer:
      step.requests.push_back(read_request(node));
      break;
    case StepAction::kProcessBatch:
      for (const JsonNode& request : node.items()) step.requests.push_back(read_request(request));
      break;
    case StepAction::kEnableKvCache:
      step.prefers_sram = node.json != true && node.choice({"dram", "sram"}) == "sram";
      break;
    case StepAction::kSetGpuLayers:
    case StepAction::kEnableTokenInterrupts:
    case StepAction::kSetWatchdog:
      step.number = node.count();
      break;
    case StepAction::kLoadAdapter:
      node.allow_only({"name", "path"});
      if (!node.has("name") || !node.has("path"))
        node.refuse("it needs a name and a path", "give both");
      step.adapter = node["name"].text();
      step.adapter_path = node["path"].path();
      break;
    case StepAction::kUnloadAdapter:
    case StepAction::kSelectAdapter:
      step.adapter = node.text();
      break;
    default:
      if (!node.flag()) node.refuse("the step would do nothing", "write true, or remove the step");
  }
}

ScenarioStep read_step(const JsonNode& node) {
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
  const Json json = read_settings_json(file);
  const JsonNode root{json, file.string(), ""};
  root.allow_only({"description", "timing_only", "steps"});
  if (!root.has("steps")) root.refuse("steps is missing", "give a list of steps");
  Scenario scenario{file.stem().string(), root.has("timing_only") && root["timing_only"].flag()};
  for (const JsonNode& step : root["steps"].items()) scenario.steps.push_back(read_step(step));
  return scenario;
}

}  // namespace vp_npu

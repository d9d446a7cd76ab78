#include "platform/cli/compare/reference_run.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <iterator>
#include <nlohmann/json.hpp>
#include <utility>

#include "compiler/workload/memory_section.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::int64_t kUsualSteps = 8;

bool stands_for_hardware(const std::string& key) {
  return key == kBandwidthKey || as_hardware_setting(default_setting(key, std::nullopt, ""));
}

// Both sides run the same tokens, so they share these.
bool is_length(const std::string& key) {
  return key == "prefill.max_seq_len" || key == "prefill.prompt_tokens" ||
         key == "prefill.input_size_bytes" || key == "memory.context_len" ||
         starts_with(key, "decode.");
}

bool reaches_reference(const std::string& key, const Against& against) {
  const bool keeps_hardware = against.hardware.empty();
  const bool keeps_workload = against.path.empty() && against.model.empty();
  if (starts_with(key, "hardware.")) return keeps_hardware;
  if (stands_for_hardware(key)) return keeps_hardware && keeps_workload;
  return keeps_workload || is_length(key);
}

// Without names, and without the workload's keys that repeat the hardware's.
Json resolved_keys(const Configuration& configuration) {
  Json nested = Json::parse(configuration.resolved_workload);
  nested["hardware"] = Json::parse(configuration.resolved_hardware);
  const Json leaves = nested.flatten();
  Json keys = Json::object();
  for (const auto& [pointer, value] : leaves.items()) {
    std::string key = pointer.substr(1);
    std::replace(key.begin(), key.end(), '/', '.');
    const std::string last = key.substr(key.rfind('.') + 1);
    if (last != "name" && last != "description" && !stands_for_hardware(key)) keys[key] = value;
  }
  return keys;
}

std::string value_text(const Json& value) {
  if (value.is_null()) return "none";
  return value.is_string() ? value.get<std::string>() : value.dump();
}

}  // namespace

Options reference_options(Options options) {
  const Against& against = options.against;
  ConfigurationRequest& request = options.request;
  if (!against.path.empty()) request.workload = against.path;
  if (!against.hardware.empty()) request.hardware = against.hardware;
  if (!against.model.empty()) options.model = against.model;

  const auto reaches = [&](const Setting& setting) {
    return reaches_reference(setting.key, against);
  };
  for (const std::string& assignment : std::exchange(request.settings, {})) {
    const Settings keys = parse_assignment(assignment);  // several, if it sets a whole section
    if (std::all_of(keys.begin(), keys.end(), reaches)) {
      request.settings.push_back(assignment);
    } else {
      std::copy_if(keys.begin(), keys.end(), std::back_inserter(request.input), reaches);
    }
  }
  request.input.insert(request.input.end(), against.settings.begin(), against.settings.end());
  impose("decode.loop_mode", std::string("fixed"), options);
  request.usual_new_tokens = std::max(
      kUsualSteps, options.dump ? options.dump->highest_step().value_or(0) : std::int64_t{0});
  request.usual_prompt_tokens = kUsualSteps;
  return options;
}

void impose(const std::string& key, const ParameterValue& value, Options& options) {
  options.request.input.push_back({key, value, {"compare", key, json_text(value)}, Layer::kPrompt});
}

Json differing_settings(const Configuration& ours, const Configuration& reference,
                        const Options& options) {
  Json settings = Json::object();
  const std::string& other_model = options.against.model;
  std::error_code absent;
  if (!other_model.empty() && !std::filesystem::equivalent(options.model, other_model, absent)) {
    settings["--model"] = {{"ours", options.model.empty() ? Json() : Json(options.model.string())},
                           {"reference", other_model}};
  }
  const Json our_keys = resolved_keys(ours);
  const Json their_keys = resolved_keys(reference);
  for (const Json* keys : {&our_keys, &their_keys}) {
    for (const auto& entry : keys->items()) {
      const Json our_value = our_keys.value(entry.key(), Json());
      const Json their_value = their_keys.value(entry.key(), Json());
      if (our_value != their_value)
        settings[entry.key()] = {{"ours", our_value}, {"reference", their_value}};
    }
  }
  return settings;
}

std::string settings_text(const Json& settings) {
  std::string text;
  for (const auto& [key, values] : settings.items()) {
    text += fmt::format("  {:<10}{}: ours {}, reference {}\n", text.empty() ? "settings" : "", key,
                        value_text(values["ours"]), value_text(values["reference"]));
  }
  return text;
}

}  // namespace vp_npu

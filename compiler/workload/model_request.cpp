#include "compiler/workload/model_request.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <set>

#include "compiler/workload/workload_keys.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

using namespace std::string_literals;

void assume_lengths(const ConfigurationRequest& request, WorkloadValues& values) {
  const std::int64_t positions =
      values.find<std::int64_t>("model.max_positions").value_or(kMaxDimension);
  std::optional<std::int64_t> prompt = values.find<std::int64_t>("prefill.prompt_tokens");
  if (const auto bytes = values.find<std::int64_t>("prefill.input_size_bytes"); bytes && !prompt)
    prompt = *bytes / kTokenIdBytes;
  if (!prompt) prompt = values.find<std::int64_t>("prefill.max_seq_len");
  if (!prompt) {
    const std::int64_t new_tokens =
        values.find<std::int64_t>("decode.max_new_tokens").value_or(request.usual_new_tokens);
    prompt = std::clamp(positions - new_tokens, ceil_div(positions, 2), positions);
    prompt = std::min(*prompt, request.usual_prompt_tokens);
    values.notice(fmt::format("prefill.max_seq_len is not given: assumed {}", *prompt));
  }
  values.assume("prefill.max_seq_len", *prompt);
  // A transcript that is cut short loses words, so it gets all the room that there is.
  const bool transcribes = request.has_checkpoint && values.has("model.audio_positions");
  values.assume("decode.max_new_tokens",
                std::clamp<std::int64_t>(positions - *prompt, 0,
                                         transcribes ? positions : request.usual_new_tokens));
}

// A graph has its own shape, and takes only the weights.
Settings with_adapter_of(const ModelRequest& model, Settings workload) {
  for (const Setting& setting : model.settings) {
    if (starts_with(setting.key, "model.lora.")) workload.push_back(setting);
  }
  return workload;
}

}  // namespace

bool holds_graph(const Settings& workload) {
  return std::any_of(workload.begin(), workload.end(), [](const Setting& setting) {
    return setting.key == kGraphKey && !setting.is_null();
  });
}

bool describes_model(const std::string& key) {
  static const std::set<std::string> kHowToRun{
      "model.weight_precision",     "model.weight_group_size",     "model.lm_head_precision",
      "model.activation_precision", "model.kv_cache_dtype",        "model.kv_zero_points",
      "model.tensor_parallel",      "model.activation_group_size", "model.gpu_layers",
      "model.pipeline_stages",      "model.routing_seed",          "model.lora.rank",
      "model.lora.targets"};
  const std::vector<WorkloadKey>& keys = workload_keys();
  return (starts_with(key, "model.") || starts_with(key, "prefill.attention.")) &&
         kHowToRun.count(key) == 0 && !starts_with(key, kPlacementKeys) &&
         std::any_of(keys.begin(), keys.end(),
                     [&](const WorkloadKey& known) { return known.parameter.name == key; });
}

Settings with_model(const Settings& workload, const ConfigurationRequest& request,
                    Notices& notices) {
  if (holds_graph(workload)) return with_adapter_of(*request.model, workload);
  Settings settings;
  for (const Setting& setting : workload) {
    if (!describes_model(setting.key)) settings.push_back(setting);
  }
  if (settings.size() < workload.size()) {
    notices.push_back(fmt::format("{} (--model) replaces the model of {}", request.model->name,
                                  std::filesystem::path(request.workload).filename().string()));
  }
  settings.insert(settings.end(), request.model->settings.begin(), request.model->settings.end());
  return settings;
}

void assume_for_model(const ConfigurationRequest& request, WorkloadValues& values) {
  values.assume("model.name", request.model->name);
  if (values.has(kGraphKey)) return;
  values.assume("prefill.attention.mode", "full"s);  // whatever is usual in its family
  if (!request.workload.empty()) return;
  values.assume("name", request.model->name);
  values.assume("model.weight_precision", "fp16"s);
  values.assume("decode.loop_mode", "until_eos"s);
  assume_lengths(request, values);
}

void fit_scored_window(std::int64_t text_tokens, WorkloadValues& values) {
  const bool by_bytes = values.setting("prefill.input_size_bytes").layer >
                        values.setting("prefill.prompt_tokens").layer;
  const std::int64_t asked = by_bytes ? values.integer("prefill.input_size_bytes") / kTokenIdBytes
                                      : values.find<std::int64_t>("prefill.prompt_tokens")
                                            .value_or(values.integer("prefill.max_seq_len"));
  std::int64_t window = std::min(asked, text_tokens);
  if (const auto context = values.find<std::int64_t>("model.max_positions");
      context && *context < window) {
    values.notice(fmt::format("the scored window of {} tokens is cut to the model's context, {}",
                              asked, describe(values.origin("model.max_positions"))));
    window = *context;
  }
  if (window == asked) return;
  values.settle("prefill.prompt_tokens", window);
  values.settle("prefill.input_size_bytes", window * kTokenIdBytes);
}

}  // namespace vp_npu

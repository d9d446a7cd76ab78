#include "compiler/workload/draft_section.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <map>

#include "compiler/workload/model_request.hpp"
#include "compiler/workload/section_readers.hpp"
#include "compiler/workload/workload_keys.hpp"
#include "models/arch/config/setting_checks.hpp"

namespace vp_npu {
namespace {

constexpr const char* kTokens = "decode.speculative.tokens";
constexpr const char* kRate = "decode.speculative.acceptance_rate";
constexpr std::int64_t kUsualTokens = 4;
constexpr double kAssumedRate = 0.7;

// Each group comes from the main model, unless the draft gives its first key.
const std::vector<std::vector<std::string>>& inherited_keys() {
  static const std::vector<std::vector<std::string>> groups{
      {"model.weight_precision", "model.weight_group_size", "model.lm_head_precision"},
      {"model.activation_precision", "model.activation_group_size"},
      {"model.kv_cache_dtype", "model.kv_zero_points"},
      {"model.architecture"},
      {"model.vocab_size"},
      {"model.weights_seed"},
      {"model.audio_positions"},
      {"model.multilingual"}};
  return groups;
}

void refuse_conflicts(const WorkloadValues& values, const Workload& workload) {
  const std::map<std::string, bool> conflicts{
      {"decode.batch", workload.batch > 1},
      {"decode.beam_size", workload.beam_size > 1},
      {"memory.kv_cache_layout", workload.smart_mask},
      {"prefill.logits", workload.all_logits},
      {"model.gpu_layers", workload.gpu_layers.has_value()}};
  for (const auto& [key, holds] : conflicts) {
    if (holds) refuse_pair(values, kTokens, key);
  }
  if (workload.placement.empty()) return;
  const std::string key = kPlacementKeys + workload.placement.begin()->first;
  refuse_pair(values, kTokens, values.has(key) ? key : kPlacementKeys + std::string("all"));
}

double read_rate(WorkloadValues& values, const Workload& workload) {
  if (workload.has_weights) {
    values.ignore(kRate, "the tokens decide when there are weights");
  } else if (!values.has(kRate)) {
    values.notice(fmt::format("{} is not given: assumed {}", kRate, kAssumedRate));
    values.assume(kRate, kAssumedRate);
  }
  return values.find<double>(kRate).value_or(kAssumedRate);
}

}  // namespace

DraftSection::DraftSection(const std::string& source, Notices& notices)
    : source_(source), values_(source, notices) {}

bool DraftSection::holds(const std::string& key) {
  return key.substr(0, key.find('.')) == "draft";
}

std::string DraftSection::key_for(const std::string& key) {
  const auto lists_it = [&](const std::vector<std::string>& group) {
    return std::count(group.begin(), group.end(), key) != 0;
  };
  const bool belongs = describes_model(key) ||
                       std::any_of(inherited_keys().begin(), inherited_keys().end(), lists_it);
  return belongs ? "draft" + key.substr(key.find('.')) : "";
}

void DraftSection::put(const ModelRequest& checkpoint) {
  for (const WorkloadKey& row : workload_keys()) {
    if (describes_model(row.parameter.name)) values_.given().erase(row.parameter.name);
  }
  for (const Setting& setting : checkpoint.settings) values_.put(setting);
  values_.assume("model.name", checkpoint.name);
  values_.assume("prefill.attention.mode", std::string("full"));  // whatever its family's is
  first_key_ = Origin{checkpoint.path};
}

void DraftSection::put(const Setting& setting) {
  if (setting.key == "draft" && setting.is_null()) return first_key_.reset();
  std::vector<std::string> known;
  for (const WorkloadKey& row : workload_keys()) {
    const std::string key = key_for(row.parameter.name);
    if (key.empty()) continue;
    known.push_back(key);
    if (key != setting.key) continue;
    Setting renamed = setting;
    renamed.key = row.parameter.name;
    if (!first_key_ && !setting.is_null()) first_key_ = setting.origin;
    return values_.put(renamed);
  }
  refuse_unknown_key(setting, known);
}

std::optional<Speculation> DraftSection::read(WorkloadValues& main, const Workload& workload,
                                              bool has_checkpoint) {
  if (first_key_) main.assume(kTokens, kUsualTokens);
  const std::int64_t tokens = main.find<std::int64_t>(kTokens).value_or(0);
  if (tokens != 0 && !first_key_) {
    throw InputError(main.origin(kTokens), "there is no draft model to propose them",
                     "add a draft section, or --draft PATH");
  }
  if (tokens == 0 || workload.max_new_tokens == 0) {
    if (tokens != 0) main.ignore(kTokens, "there is no decode step");
    main.ignore(kRate, "no tokens are proposed");
    return std::nullopt;
  }
  refuse_conflicts(main, workload);
  Speculation speculation = read_model_of(main, workload, has_checkpoint);
  speculation.tokens = tokens;
  speculation.acceptance_rate = read_rate(main, workload);
  is_used_ = true;
  return speculation;
}

void DraftSection::inherit(const WorkloadValues& main) {
  const auto take = [&](const std::string& key) {
    if (!values_.has(key) && main.has(key)) values_.given().put(main.setting(key));
  };
  for (const std::vector<std::string>& group : inherited_keys()) {
    if (!values_.has(group.front())) std::for_each(group.begin(), group.end(), take);
  }
  for (const char* key : {"prefill.max_seq_len", "prefill.prompt_tokens", "decode.max_new_tokens",
                          "memory.weight_compression"}) {
    take(key);
  }
  for (const WorkloadKey& row : workload_keys()) {
    const std::string& key = row.parameter.name;
    if (row.presence != Presence::kRequired || values_.has(key)) continue;
    throw InputError({source_, key_for(key)}, "a required key is missing or null",
                     "add it to the draft section");
  }
  values_.complete();
}

Speculation DraftSection::read_model_of(const WorkloadValues& main, const Workload& workload,
                                        bool has_checkpoint) {
  const bool has_own_seed = values_.has("model.weights_seed");
  inherit(main);
  if (has_checkpoint && !has_own_seed) values_.given().erase("model.weights_seed");
  const auto require_same = [&](const char* key, const char* problem) {
    if (values_.setting(key).value == main.setting(key).value) return;
    throw InputError(values_.origin(key),
                     fmt::format("the draft {} than {}", problem, describe(main.origin(key))),
                     "use a draft of the same family");
  };
  require_same("model.vocab_size", "has another vocabulary");
  if (workload.speech || values_.text("model.architecture") == "whisper") {
    require_same("model.architecture", "takes another input");
    require_same("model.audio_positions", "hears another window");
  }

  Workload draft;
  draft.model = read_model(values_);
  draft.has_weights = workload.has_weights;
  read_lengths(values_, draft);
  Speculation speculation{0,
                          0,
                          draft.model,
                          read_precisions(values_),
                          read_speech(values_, draft),
                          values_.find<std::int64_t>("model.weights_seed")};
  if (workload.has_weights && !has_checkpoint && !speculation.weights_seed) {
    throw InputError(*first_key_, "the main model has weights, and the draft has none",
                     "give --draft a checkpoint with weights, or --set draft.weights_seed=1");
  }
  return speculation;
}

Settings DraftSection::resolved() const {
  Settings settings;
  for (const Setting& setting : is_used_ ? values_.resolved() : Settings()) {
    if (const std::string key = key_for(setting.key); !key.empty())
      settings.emplace_back(setting).key = key;
  }
  return settings;
}

Workload draft_workload(const Workload& workload) {
  const Speculation& speculation = *workload.speculation;
  Workload draft = workload;
  draft.speculation.reset();
  draft.graph.reset();
  draft.is_draft = true;
  draft.model = speculation.draft;
  draft.precisions = speculation.precisions;
  draft.weights_seed = speculation.weights_seed;
  draft.lora = {};
  draft.layer_runs = {{0, draft.model.layers}};
  draft.kv_block_positions = 1;
  // The time targets are for both models together, so the draft takes as little as it can.
  draft.constraints.latency_target_ms = draft.constraints.ttft_target_ms = std::nullopt;
  if (draft.speech) {
    draft.speech->encoder_layers = speculation.speech->encoder_layers;
    draft.speech->mel_bins = speculation.speech->mel_bins;
  }
  return draft;
}

}  // namespace vp_npu

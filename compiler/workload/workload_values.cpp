#include "compiler/workload/workload_values.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "compiler/workload/free_forms.hpp"
#include "compiler/workload/gemm_reader.hpp"
#include "compiler/workload/graph_keys.hpp"
#include "compiler/workload/workload_keys.hpp"
#include "models/arch/config/setting_checks.hpp"
#include "models/arch/config/spelling.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

bool is_shorthand(const Setting& setting, const std::string& section) {
  const std::vector<Parameter>& all = section_shorthands();
  return setting.key == section && setting.value &&
         std::any_of(all.begin(), all.end(), [&](const Parameter& shorthand) {
           return shorthand.name == section && value_meant(*setting.value, shorthand);
         });
}

}  // namespace

WorkloadValues::WorkloadValues(std::string source, Notices& notices)
    : source_(std::move(source)), notices_(notices), given_(notices) {}

void WorkloadValues::put(const Setting& setting, const std::vector<std::string>& other_keys) {
  if (put_shorthand(setting)) return;
  if (starts_with(setting.key, kSizeKeys)) {
    if (!has(setting.key)) size_keys_.push_back(setting.key);
    return given_.put(setting);
  }
  std::vector<std::string> known;
  for (const WorkloadKey& key : workload_keys()) {
    known.push_back(key.parameter.name);
    if (key.parameter.name != setting.key) continue;
    Setting checked = respelt(setting, key);
    if (const bool* all = checked.value ? std::get_if<bool>(&*checked.value) : nullptr;
        all != nullptr && setting.key == "model.biases") {
      checked.value = std::string(*all ? "all" : "none");
    } else if (!setting.is_null() && !key.is_free_form) {
      checked.value = checked_value(setting, key.parameter);
    }
    given_.put(checked);
    return;
  }
  if (starts_with(setting.key, std::string(kGemmKey) + ".")) refuse_gemm_list(setting.origin);
  known.insert(known.end(), other_keys.begin(), other_keys.end());
  refuse_unknown_key(setting, known);
}

// Values that stand for a whole section.
bool WorkloadValues::put_shorthand(const Setting& setting) {
  if (setting.key == "model.placement" && setting.value) {
    Setting all = setting;
    all.key = std::string(kPlacementKeys) + "all";
    put(all);
    return true;
  }
  const bool is_greedy = is_shorthand(setting, "decode.sampling");
  const bool is_section = setting.key == "decode.sampling" || setting.key == "model.rope_scaling" ||
                          setting.key == "model.placement" || setting.key == "model.lora" ||
                          setting.key == "decode.speculative";
  if (!is_greedy && !(is_section && setting.is_null())) return false;
  for (const WorkloadKey& key : workload_keys()) {
    if (starts_with(key.parameter.name, setting.key + "."))
      given_.supersede(key.parameter.name, setting);
  }
  return true;
}

std::vector<std::string> WorkloadValues::keys() const {
  std::vector<std::string> all;
  for (const WorkloadKey& key : workload_keys()) {
    all.push_back(key.parameter.name);
    if (all.back() + "." == kSizeKeys) all.insert(all.end(), size_keys_.begin(), size_keys_.end());
  }
  return all;
}

bool WorkloadValues::applies(const std::string& key) const {
  if (has(kGemmKey)) return goes_with_gemm(key);
  if (has(kGraphKey)) return goes_with_graph(key, graph_has_tokens(*this));
  return key != kGemmKey && !is_graph_key(key);
}

void WorkloadValues::refuse_keys_of_a_model() const {
  for (const std::string& key : keys()) {
    if (!has(key) || applies(key)) continue;
    const Setting given = setting(key);
    if (!has(kGemmKey)) refuse_for_graph(given, *this);
    if (given.layer == Layer::kPrompt) refuse_values_of_gemm(given.origin.source);
    throw InputError(
        given.origin, "a gemm workload has no model, prompt or decode",
        given.layer == Layer::kModel ? "leave out --model" : "remove this key, or gemm");
  }
}

void WorkloadValues::complete() {
  refuse_keys_of_a_model();
  for (const WorkloadKey& key : workload_keys()) {
    const std::string& name = key.parameter.name;
    if (!applies(name)) continue;
    if (key.presence == Presence::kDefaulted) assume(name, key.parameter.default_value);
    if (key.presence == Presence::kRequired && !has(name)) {
      const std::size_t dot = name.rfind('.');
      throw InputError(
          {source_, name}, "a required key is missing or null",
          "add \"" + name.substr(dot + 1) + "\" to the \"" + name.substr(0, dot) + "\" section");
    }
  }
}

void WorkloadValues::assume(const std::string& key, const ParameterValue& value) {
  if (!has(key)) given_.put(default_setting(key, value, source_));
}

void WorkloadValues::settle(const std::string& key, const ParameterValue& value,
                            const Origin* cause) {
  Setting settled = has(key) ? setting(key) : default_setting(key, value, source_);
  settled.value = value;
  if (cause != nullptr) settled.origin = *cause;
  given_.erase(key);
  given_.put(settled);
}

void WorkloadValues::settle_list(const std::string& key, const std::string& list) {
  Setting settled = setting(key);
  settled.list = list;
  given_.erase(key);
  given_.put(settled);
}

void WorkloadValues::ignore(const std::string& key, const std::string& because) {
  const Setting given = setting(key);
  if (given.layer == Layer::kDefault || given.layer == Layer::kModel) return given_.erase(key);
  notice(describe(given.origin) + " has no effect, because " + because);
}

Setting WorkloadValues::setting(const std::string& key) const {
  const Setting* found = given_.find(key);
  return found != nullptr ? *found : default_setting(key, std::nullopt, source_);
}

Settings WorkloadValues::resolved() const {
  Settings settings;
  for (const std::string& key : keys()) {
    if (applies(key)) settings.push_back(setting(key));
  }
  return settings;
}

ParameterValue WorkloadValues::value(const std::string& key) const {
  const std::optional<ParameterValue> held = setting(key).value;
  if (!held) throw std::logic_error(key + " is read before it has a value");
  return *held;
}

std::size_t WorkloadValues::choice_index(const std::string& key) const {
  const auto row =
      std::find_if(workload_keys().begin(), workload_keys().end(),
                   [&](const WorkloadKey& each) { return each.parameter.name == key; });
  const std::vector<std::string>& choices = row->parameter.choices;
  return std::find(choices.begin(), choices.end(), text(key)) - choices.begin();
}

}  // namespace vp_npu

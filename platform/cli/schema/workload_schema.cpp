#include <fmt/format.h>
#include <map>

#include "compiler/workload/draft_section.hpp"
#include "compiler/workload/gemm_reader.hpp"
#include "compiler/workload/graph_keys.hpp"
#include "compiler/workload/memory_section.hpp"
#include "compiler/workload/workload_keys.hpp"
#include "models/arch/config/wording.hpp"
#include "platform/cli/schema/file_schemas.hpp"

namespace vp_npu::schema {
namespace {

const std::map<std::string, std::string>& workload_sections() {
  static const std::map<std::string, std::string> descriptions{
      {"model", "the model's shape, options and precisions; --model replaces the first two"},
      {"model.rope_scaling", "stretches the rotary embedding over a longer context"},
      {"model.lora", "makes room for LoRA adapters"},
      {"model.placement", "where operators run: npu, gpu or host, for all or for each"},
      {"audio", "the input of a whisper model"},
      {"graph", "a model as its operators, in place of a shape and options"},
      {"graph.encoder", "whisper's encoder, as a graph"},
      {"prefill", "the prompt"},
      {"prefill.attention", "how far back a token sees"},
      {"decode", "the tokens that follow the prompt"},
      {"decode.sampling", "greedy, or the keys of a random draw"},
      {"decode.speculative", "how the draft is used"},
      {"memory", "the KV cache, and the memories of the hardware"},
      {"compiler", "switches that show what an optimisation gains"},
      {"constraints", "the limits to meet, and what the tiles are chosen for"},
      {"draft", "a smaller model that proposes tokens: speculative decoding"},
      {"draft.attention", "as prefill.attention"},
      {"draft.rope_scaling", "as the main model's"}};
  return descriptions;
}

Json gemm_list() {
  Json entry = closed_object(Json::object());
  for (const Parameter& key : gemm_entry_keys()) {
    const Json value = value_schema(key);
    entry["properties"][key.name] = key.choices.empty() ? value : with_default(or_null(value), key);
    if (key.choices.empty()) entry["required"].push_back(key.name);
  }
  Json list = list_of(entry);
  list["maxItems"] = kMostGemms;
  return list;
}

Json forms_of(const WorkloadKey& key) {
  if (key.parameter.name == kGemmKey) return gemm_list();
  if (key.is_free_form && is_graph_key(key.parameter.name)) return graph_value(key.parameter.name);
  Json forms = Json::array();
  if (!key.is_free_form) forms.push_back(value_schema(key.parameter));
  for (const Parameter& form : key.forms) forms.push_back(value_schema(form));
  if (key.item) forms.push_back(list_of(value_schema(*key.item)));
  return forms.size() == 1 ? forms[0] : Json{{"anyOf", forms}};
}

Json key_schema(const WorkloadKey& key, const Json& hardware) {
  const Parameter& parameter = key.parameter;
  const std::optional<Setting> alias = as_hardware_setting(default_setting(parameter.name, {}, ""));
  if (alias && !std::holds_alternative<bool>(parameter.default_value)) {
    Json schema = hardware[alias->key];
    schema.erase("default");  // it depends on the hardware
    return described(parameter.help + "; sets the hardware's " + alias->key, schema);
  }
  const Json schema = key.presence == Presence::kRequired ? forms_of(key) : or_null(forms_of(key));
  return described(parameter.help,
                   key.presence == Presence::kDefaulted ? with_default(schema, parameter) : schema);
}

// Holds if the file gives SECTION.NAME, nested or dotted, with such a value.
Json gives(const std::string& key, const Json& value = true) {
  const auto having = [](const std::string& name, const Json& inner) {
    return Json{
        {"type", "object"}, {"required", Json::array({name})}, {"properties", {{name, inner}}}};
  };
  const std::size_t dot = key.find('.');
  return {{"anyOf",
           {having(key.substr(0, dot), having(key.substr(dot + 1), value)), having(key, value)}}};
}

// A file without a shape may be meant for --model, but one with a part of it needs the rest.
Json required_keys() {
  Json rules = Json::array();
  const Json has_shape{{"anyOf", {gives("model.hidden_dim"), gives("model.num_heads")}}};
  for (const WorkloadKey& key : workload_keys()) {
    if (key.presence != Presence::kRequired) continue;
    Json rule = gives(key.parameter.name);
    if (!starts_with(key.parameter.name, "model."))  // whisper brings its own prompt
      rule["anyOf"].push_back(gives("model.architecture", {{"const", "whisper"}}));
    rules.push_back(rule);
  }
  return {{"if", has_shape}, {"then", {{"allOf", rules}}}};
}

}  // namespace

Json workload_key_schemas(const Catalogue& catalogue) {
  const Json hardware = hardware_key_schemas(catalogue);
  Json keys;
  for (const WorkloadKey& key : workload_keys())
    keys[key.parameter.name] = key_schema(key, hardware);
  for (const WorkloadKey& key : workload_keys()) {
    const std::string own = DraftSection::key_for(key.parameter.name);
    if (own.empty()) continue;
    Json schema = keys[key.parameter.name];
    schema.erase("default");  // some come from the main model
    keys[own] = schema;
  }
  for (const auto& [name, description] : workload_sections())
    keys[name]["description"] = description;
  for (const Parameter& shorthand : section_shorthands()) {
    keys[shorthand.name].update(
        {{"type", {"object", "string", "null"}},
         {"pattern", fmt::format("^({})$", fmt::join(shorthand.choices, "|"))},
         {"examples", shorthand.choices}});
  }
  return keys;
}

Json workload_schema(const Catalogue& catalogue, const std::string& pointer) {
  Json schema = nested(workload_key_schemas(catalogue), pointer);
  schema.update(required_keys());
  return schema;
}

}  // namespace vp_npu::schema

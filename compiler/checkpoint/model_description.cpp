#include "compiler/checkpoint/model_description.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

#include "models/arch/config/wording.hpp"
#include "models/arch/limits.hpp"

namespace vp_npu {
namespace {

void check_shape(const ModelDescription& model) {
  if (model.count("model.num_layers") > kMaxLayers) {
    throw InputError(model.at("model.num_layers").origin,
                     fmt::format("a model may have {} layers", kMaxLayers), kCorrectIt);
  }
  const std::int64_t heads = model.count("model.num_heads");
  if (model.count("model.head_dim") == 0) {
    throw InputError(model.at("model.num_heads").origin,
                     "there are more heads than hidden dimensions", kCorrectIt);
  }
  if (heads % model.count("model.num_kv_heads") != 0) {
    throw InputError(model.at("model.num_kv_heads").origin,
                     fmt::format("this does not divide the {} query heads", heads), kCorrectIt);
  }
  const std::int64_t hidden = model.count("model.hidden_dim");
  if (model.has_gpt2_layers() && heads * model.count("model.head_dim") != hidden) {
    throw InputError(model.at("model.num_heads").origin,
                     fmt::format("this does not divide the {} hidden dimensions", hidden),
                     kCorrectIt);
  }
}

}  // namespace

void ModelDescription::set(const std::string& key, const ParameterValue& value,
                           const Origin& origin) {
  Setting setting{key, value, origin, Layer::kModel};
  if (origin.value.empty()) setting.origin.value = json_text(value);
  for (Setting& earlier : settings) {
    if (earlier.key != key) continue;
    earlier = setting;
    return;
  }
  settings.push_back(setting);
}

bool ModelDescription::has(const std::string& key) const {
  return std::any_of(settings.begin(), settings.end(),
                     [&](const Setting& setting) { return setting.key == key && setting.value; });
}

const Setting& ModelDescription::at(const std::string& key) const {
  if (const Setting* setting = find_setting(settings, key)) return *setting;
  throw std::out_of_range("the model's description lacks " + key);
}

bool ModelDescription::is_gemma() const {
  return starts_with(text("model.architecture"), "gemma");
}

void add_family_options(ModelDescription& model) {
  check_shape(model);
  const std::string family = model.text("model.architecture");
  const Origin origin = model.at("model.architecture").origin;
  const bool gpt2 = model.has_gpt2_layers();
  const bool gemma = model.is_gemma();
  const auto set_text = [&](const char* key, const char* text) {
    model.set(key, std::string(text), origin);
  };
  set_text("model.norm", gpt2 ? "layer" : "rms");
  set_text("model.activation", gpt2 ? "gelu_tanh" : gemma ? "geglu" : "swiglu");
  set_text("model.biases", gpt2 ? "all" : family == "qwen2" ? "qkv" : "none");
  model.set("model.qk_norm", family == "qwen3" || family == "gemma3", origin);
  model.set("model.post_norms", gemma, origin);
  model.set("model.learned_positions", gpt2, origin);
  model.set("model.rotary_embedding", !gpt2, origin);
  model.set("model.embedding_scale", gemma ? std::sqrt(model.count("model.hidden_dim")) : 1,
            origin);
  model.set("model.attention_scale", 1 / std::sqrt(model.count("model.head_dim")), origin);
  model.set("model.attention_softcap", 0.0, origin);
  model.set("model.logit_softcap", 0.0, origin);
  if (!gpt2) set_text("model.rope_scaling.type", "none");
}

void add_experts(ModelDescription& model, const Given<std::int64_t>& experts,
                 const Given<std::int64_t>& per_token, const Given<bool>& normalizes) {
  if (per_token.value > experts.value) {
    throw InputError(per_token.origin, fmt::format("there are only {} experts", experts.value),
                     kCorrectIt);
  }
  model.set("model.num_experts", experts);
  model.set("model.experts_per_token", per_token);
  model.set("model.normalize_expert_weights", normalizes);
}

void add_windows(ModelDescription& model, const Given<std::int64_t>& window,
                 const Given<std::int64_t>& full_every) {
  if (full_every.value == 1) return;
  model.set("prefill.attention.mode", std::string("sliding_window"), window.origin);
  model.set("prefill.attention.window", window);
  model.set("prefill.attention.full_every", full_every);
}

Given<std::int64_t> period_of(const ModelDescription& model, const std::vector<bool>& windowed,
                              const Origin& origin) {
  const std::int64_t layers = model.count("model.num_layers");
  if (static_cast<std::int64_t>(windowed.size()) != layers) {
    throw InputError(origin, fmt::format("{} entries for {} layers", windowed.size(), layers),
                     kCorrectIt);
  }
  const std::int64_t period =
      std::find(windowed.begin(), windowed.end(), false) - windowed.begin() + 1;
  for (std::int64_t layer = 0; layer < layers; ++layer) {
    if (windowed[layer] == ((layer + 1) % period != 0)) continue;
    throw InputError(origin, "an irregular pattern of windowed layers is not supported",
                     "use a model in which every Nth layer, or none, has full attention");
  }
  return {period > layers ? 0 : period, origin};
}

void add_rotary_dim(ModelDescription& model, const Given<std::int64_t>& dim) {
  const std::int64_t head_dim = model.count("model.head_dim");
  if (dim.value != head_dim && model.text("model.architecture") != "phi3") {
    refuse_option(dim.origin, "partial rotary embedding outside phi3");
  }
  if (dim.value < 2 || dim.value > head_dim || dim.value % 2 != 0) {
    throw InputError(
        dim.origin,
        fmt::format("{} of a head's {} dimensions cannot be rotated in pairs", dim.value, head_dim),
        kCorrectIt);
  }
  model.set("model.rotary_dim", dim);
}

void add_rope_divisors(ModelDescription& model, const Given<std::vector<float>>& divisors,
                       const Given<double>& attention_factor) {
  const std::size_t pairs = model.count("model.rotary_dim") / 2;
  const auto usable = [](float divisor) { return std::isfinite(divisor) && divisor > 0; };
  if (divisors.value.size() != pairs ||
      !std::all_of(divisors.value.begin(), divisors.value.end(), usable)) {
    throw InputError(divisors.origin,
                     fmt::format("expected {} numbers above 0, one for each frequency", pairs),
                     kCorrectIt);
  }
  model.rope_divisors = divisors.value;
  model.set("model.rope_scaling.type", std::string("per_frequency"), divisors.origin);
  model.set("model.rope_scaling.attention_factor", attention_factor);
}

void limit_to_short_context(ModelDescription& model,
                            const Given<std::int64_t>& original_positions) {
  const std::int64_t positions = model.count("model.max_positions");
  if (original_positions.value >= positions) return;
  model.set("model.max_positions", original_positions);
  model.notices.push_back(
      fmt::format("{}: only longrope's short factors are used, so the context is limited to {} "
                  "positions, not {}",
                  original_positions.origin.source, original_positions.value, positions));
}

void add_stop_tokens(ModelDescription& model, const std::vector<double>& ids) {
  std::vector<std::uint32_t>& stops = model.stop_tokens;
  for (const double id : ids) {
    if (id < 0 || id >= model.count("model.vocab_size")) continue;
    const auto token = static_cast<std::uint32_t>(id);
    if (std::find(stops.begin(), stops.end(), token) == stops.end()) stops.push_back(token);
  }
}

void refuse_option(const Origin& origin, const std::string& what) {
  throw InputError(origin, what + " is not supported", "use a version of the model without it");
}

}  // namespace vp_npu

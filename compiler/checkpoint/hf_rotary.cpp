#include "compiler/checkpoint/hf_rotary.hpp"

#include <cmath>
#include <set>

namespace vp_npu {
namespace {

constexpr double kLargeTheta = 1e6;  // the default of Gemma 3 and Mixtral
constexpr std::int64_t kPhi3OriginalPositions = 4096;
constexpr const char* kOriginalKey = "original_max_position_embeddings";

void refuse_unknown_keys(const ConfigSection& rope, const std::set<std::string>& known) {
  for (const std::string& key : rope.keys()) {
    if (rope.has(key) && known.count(key) == 0)
      refuse_option(rope.origin(key), "this rotary option");
  }
}

Given<std::string> type_of(const ConfigSection& rope) {
  return rope.text(rope.has("rope_type") ? "rope_type" : "type", "default");
}

Given<std::int64_t> original_positions(const ModelDescription& model, const ConfigSection& config,
                                       const ConfigSection& rope) {
  // Phi-3's own key wins even when it is left at its default.
  if (config.has(kOriginalKey) || model.text("model.architecture") == "phi3") {
    return config.count(kOriginalKey, kPhi3OriginalPositions);
  }
  return rope.count(kOriginalKey, model.count("model.max_positions"));
}

void add_longrope(ModelDescription& model, const ConfigSection& rope,
                  const Given<std::int64_t>& original) {
  const double positions = model.count("model.max_positions");
  const double stretch = rope.positive("factor", positions / original.value).value;
  const double by_default =
      stretch <= 1 ? 1 : std::sqrt(1 + std::log(stretch) / std::log(original.value));
  const std::vector<double> factors = rope.numbers("short_factor");
  add_rope_divisors(model, {{factors.begin(), factors.end()}, rope.origin("short_factor")},
                    rope.positive("attention_factor", by_default));
  limit_to_short_context(model, original);
}

void add_scaling(ModelDescription& model, const ConfigSection& config, const ConfigSection& rope) {
  const Given<std::string> type = type_of(rope);
  if (type.value == "longrope" || type.value == "su") {
    add_longrope(model, rope, original_positions(model, config, rope));
  } else if (type.value == "linear" || type.value == "llama3") {
    model.set("model.rope_scaling.type", type);
    model.set("model.rope_scaling.factor", rope.positive("factor"));
  } else if (type.value != "default") {
    throw InputError(type.origin, "this rotary scaling is not supported",
                     "use a model with none, or with linear, llama3 or longrope");
  }
  if (type.value != "llama3") return;
  const double low =
      model.set("model.rope_scaling.low_freq_factor", rope.positive("low_freq_factor"));
  if (model.set("model.rope_scaling.high_freq_factor", rope.positive("high_freq_factor")) < low) {
    rope.refuse("high_freq_factor", "this is below low_freq_factor");
  }
  model.set("model.rope_scaling.original_max_positions", original_positions(model, config, rope));
}

void add_local_theta(ModelDescription& model, const ConfigSection& config,
                     const ConfigSection& local) {
  if (const Given<std::string> type = type_of(local); type.value != "default") {
    refuse_option(type.origin, "rotary scaling in windowed layers");
  }
  refuse_unknown_keys(local, {"rope_type", "type", "rope_theta"});
  model.set("model.local_rope_theta", local.has("rope_theta")
                                          ? local.positive("rope_theta")
                                          : config.positive("rope_local_base_freq", kDefaultTheta));
}

}  // namespace

void add_hf_rotary(ModelDescription& model, const ConfigSection& config) {
  const bool gemma3 = model.text("model.architecture") == "gemma3";
  ConfigSection parameters = config.section("rope_parameters");
  if (gemma3) {
    refuse_unknown_keys(parameters, {"full_attention", "sliding_attention"});
    add_local_theta(model, config, parameters.section("sliding_attention"));
    parameters = parameters.section("full_attention");
  }
  const ConfigSection rope =
      config.enables("rope_scaling") ? config.section("rope_scaling") : parameters;
  // rope_scaling replaces rope_parameters, except in gemma3, where it amends them.
  const auto number = [&](const char* key, double fallback) {
    const bool amended = gemma3 && parameters.has(key);
    return (rope.has(key) ? rope : amended ? parameters : config).positive(key, fallback);
  };
  const bool mixtral = model.has_experts() && model.text("model.architecture") == "llama";
  model.set("model.rope_theta",
            number("rope_theta", gemma3 || mixtral ? kLargeTheta : kDefaultTheta));
  const auto [share, origin] = number("partial_rotary_factor", 1);
  if (share > 1) throw InputError(origin, "this is more than the whole head", "use at most 1");
  add_rotary_dim(model, {static_cast<std::int64_t>(model.count("model.head_dim") * share),
                         share == 1 ? model.at("model.head_dim").origin : origin});
  add_scaling(model, config, rope);
  refuse_unknown_keys(rope, {"rope_type", "type", "rope_theta", "partial_rotary_factor", "factor",
                             "low_freq_factor", "high_freq_factor", kOriginalKey, "short_factor",
                             "long_factor", "attention_factor"});
}

}  // namespace vp_npu

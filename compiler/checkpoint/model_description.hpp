// A model as workload keys. Both kinds of checkpoint fill one in, and its tensors follow from it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/checkpoint/config_section.hpp"
#include "compiler/workload/speech.hpp"
#include "models/arch/config/settings.hpp"

namespace vp_npu {

constexpr double kDefaultTheta = 1e4;

class ModelDescription {
 public:
  // Replaces an earlier value.
  void set(const std::string& key, const ParameterValue& value, const Origin& origin);

  template <class Value>
  Value set(const std::string& key, const Given<Value>& given) {
    set(key, given.value, given.origin);
    return given.value;
  }

  bool has(const std::string& key) const;  // and it is not null
  const Setting& at(const std::string& key) const;
  std::int64_t count(const std::string& key) const { return get<std::int64_t>(key); }
  bool flag(const std::string& key) const { return get<bool>(key); }
  std::string text(const std::string& key) const { return get<std::string>(key); }

  bool is_gemma() const;
  bool is_gpt2() const { return text("model.architecture") == "gpt2"; }
  bool is_whisper() const { return text("model.architecture") == "whisper"; }
  bool has_experts() const { return has("model.num_experts") && count("model.num_experts") > 0; }
  // Layer norms, biases, learned positions and an FFN without a gate.
  bool has_gpt2_layers() const { return is_gpt2() || is_whisper(); }

  Settings settings;
  std::vector<float> rope_divisors;  // under per_frequency scaling
  std::vector<std::uint32_t> stop_tokens;
  std::optional<SpeechTokens> speech_tokens;
  Notices notices;

 private:
  template <class Value>
  Value get(const std::string& key) const {
    return std::get<Value>(at(key).value.value_or(ParameterValue()));
  }
};

// The functions below throw InputError.

// Checks the shape, and sets what follows from it and model.architecture alone.
void add_family_options(ModelDescription& model);

// Every layer's FFN becomes a mixture of experts, each as wide as model.ffn_dim.
void add_experts(ModelDescription& model, const Given<std::int64_t>& experts,
                 const Given<std::int64_t>& per_token, const Given<bool>& normalizes);

// Layer l sees everything if (l + 1) % full_every is 0; with 0, no layer does.
void add_windows(ModelDescription& model, const Given<std::int64_t>& window,
                 const Given<std::int64_t>& full_every);
// The `full_every` that gives these layers a window.
Given<std::int64_t> period_of(const ModelDescription& model, const std::vector<bool>& windowed,
                              const Origin& origin);

void add_rotary_dim(ModelDescription& model, const Given<std::int64_t>& dim);
void add_rope_divisors(ModelDescription& model, const Given<std::vector<float>>& divisors,
                       const Given<double>& attention_factor);
// LongRoPE changes its frequencies beyond the original length, which a static stream cannot.
void limit_to_short_context(ModelDescription& model, const Given<std::int64_t>& original_positions);

// Leaves out ids that the model cannot emit.
void add_stop_tokens(ModelDescription& model, const std::vector<double>& ids);

[[noreturn]] void refuse_option(const Origin& origin, const std::string& what);

}  // namespace vp_npu

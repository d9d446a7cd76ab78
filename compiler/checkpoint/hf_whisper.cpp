#include "compiler/checkpoint/hf_whisper.hpp"

#include <cmath>
#include <fmt/core.h>

#include "models/arch/config/wording.hpp"
#include "models/arch/limits.hpp"

namespace vp_npu {
namespace {

using Tokens = std::vector<std::uint32_t>;

constexpr std::int64_t kMultilingualVocabulary = 51865;  // the English models have one token less

// The encoder's layers have the decoder's shape, in every published size.
Given<std::int64_t> shared_count(const ConfigSection& config, const std::string& name,
                                 std::int64_t fallback) {
  Given<std::int64_t> decoder = config.count("decoder_" + name, fallback);
  if (const auto encoder = config.count("encoder_" + name, fallback);
      encoder.value != decoder.value) {
    throw InputError(encoder.origin, fmt::format("decoder_{} is {}", name, decoder.value),
                     "use a model whose encoder and decoder have layers of one shape");
  }
  return decoder;
}

class TokenReader {
 public:
  explicit TokenReader(const ModelDescription& model)
      : vocabulary_(model.count("model.vocab_size")) {}

  // As transformers, which passes over what the model cannot emit.
  Tokens suppressed(const ConfigSection& section, const std::string& key) const {
    Tokens tokens;
    for (const double id : section.numbers(key)) {
      if (is_token(id)) tokens.push_back(static_cast<std::uint32_t>(id));
    }
    return tokens;
  }

  std::uint32_t one(const ConfigSection& section, const std::string& key) const {
    const std::vector<double> ids = section.numbers(key);
    if (ids.empty() || !is_token(ids.front()))
      section.refuse(key, fmt::format("expected a token below {}", vocabulary_));
    return static_cast<std::uint32_t>(ids.front());
  }

  // "<|en|>" becomes "en".
  std::map<std::string, std::uint32_t> named(const ConfigSection& table) const {
    std::map<std::string, std::uint32_t> tokens;
    for (const std::string& key : table.keys()) {
      const bool is_spelt = starts_with(key, "<|") && key.size() > 4;
      tokens[is_spelt ? key.substr(2, key.size() - 4) : key] = one(table, key);
    }
    return tokens;
  }

 private:
  bool is_token(double id) const { return id >= 0 && id < vocabulary_; }

  std::int64_t vocabulary_;
};

}  // namespace

// The fallbacks are those of transformers.
ModelDescription describe_whisper(const ConfigSection& config) {
  ModelDescription model;
  const Origin family = config.origin("model_type");
  model.set("model.architecture", std::string("whisper"), family);
  model.set("model.num_layers", config.size("decoder_layers", 4));
  if (model.set("model.encoder_layers", config.size("encoder_layers", 4)) > kMaxLayers)
    config.refuse("encoder_layers", fmt::format("a model may have {} layers", kMaxLayers));
  const std::int64_t hidden = model.set("model.hidden_dim", config.size("d_model", 384));
  const Given<std::int64_t> heads = shared_count(config, "attention_heads", 6);
  model.set("model.num_heads", heads);
  model.set("model.num_kv_heads", heads);
  model.set("model.head_dim", hidden / heads.value, heads.origin);
  model.set("model.ffn_dim", shared_count(config, "ffn_dim", 1536));
  const Given<std::int64_t> vocabulary = config.size("vocab_size", kMultilingualVocabulary);
  model.set("model.vocab_size", vocabulary);
  model.set("model.multilingual", vocabulary.value >= kMultilingualVocabulary, vocabulary.origin);
  model.set("model.max_positions", config.count("max_target_positions", 448));
  model.set("model.audio_positions", config.count("max_source_positions", 1500));
  model.set("model.mel_bins", config.count("num_mel_bins", 80));
  model.set("model.norm_eps", 1e-5, family);
  model.set("model.tied_embeddings", config.flag("tie_word_embeddings", true));
  add_family_options(model);

  const Given<std::string> activation = config.text("activation_function", "gelu");
  if (activation.value != "gelu")
    throw InputError(activation.origin, "this activation is not supported",
                     "use a model with gelu");
  model.set("model.activation", activation);
  if (config.enables("scale_embedding"))
    refuse_option(config.origin("scale_embedding"), "a scaled embedding in whisper");
  add_stop_tokens(model, config.numbers("eos_token_id"));
  return model;
}

void add_speech_tokens(ModelDescription& model, const ConfigSection& generation) {
  const TokenReader read(model);
  SpeechTokens& tokens = model.speech_tokens.emplace();
  tokens.start = read.one(generation, "decoder_start_token_id");
  tokens.end = read.one(generation, "eos_token_id");
  if (generation.has("no_timestamps_token_id"))
    tokens.no_timestamps = read.one(generation, "no_timestamps_token_id");
  tokens.languages = read.named(generation.section("lang_to_id"));
  tokens.tasks = read.named(generation.section("task_to_id"));
  tokens.suppressed = read.suppressed(generation, "suppress_tokens");
  tokens.suppressed_first = read.suppressed(generation, "begin_suppress_tokens");

  const Origin origin = generation.origin("lang_to_id");
  const bool has_languages = !tokens.languages.empty() && !tokens.tasks.empty();
  if (model.flag("model.multilingual") && !has_languages) {
    model.notices.push_back(origin.source +
                            " names no languages and tasks, so the prompt has none; the model's "
                            "own generation_config.json has them");
  }
  model.set("model.multilingual", has_languages, {origin.source, origin.key});
}

}  // namespace vp_npu

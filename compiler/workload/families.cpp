#include "compiler/workload/families.hpp"

#include <cmath>
#include <map>

namespace vp_npu {
namespace {

using namespace std::string_literals;
using Options = std::map<std::string, ParameterValue>;

// `changes` win over `base`.
Options with(const Options& base, Options changes) {
  changes.insert(base.begin(), base.end());
  return changes;
}

// The values are those of each family's published configurations.
std::map<std::string, Options> families(std::int64_t hidden_dim) {
  const Options llama{{"model.tied_embeddings", false}, {"model.norm", "rms"s},
                      {"model.norm_eps", 1e-5},         {"model.qk_norm", false},
                      {"model.post_norms", false},      {"model.activation", "swiglu"s},
                      {"model.biases", "none"s},        {"model.learned_positions", false},
                      {"model.rotary_embedding", true}, {"model.rope_theta", 1e4},
                      {"model.embedding_scale", 1.0},   {"model.attention_softcap", 0.0},
                      {"model.logit_softcap", 0.0},     {"prefill.attention.mode", "full"s}};
  const Options qwen = with(llama, {{"model.norm_eps", 1e-6}, {"model.rope_theta", 1e6}});
  const Options gemma = with(llama, {{"model.tied_embeddings", true},
                                     {"model.norm_eps", 1e-6},
                                     {"model.post_norms", true},
                                     {"model.activation", "geglu"s},
                                     {"model.embedding_scale", std::sqrt(hidden_dim)},
                                     {"prefill.attention.mode", "sliding_window"s}});
  const Options gpt2 = with(llama, {{"model.tied_embeddings", true},
                                    {"model.norm", "layer"s},
                                    {"model.activation", "gelu_tanh"s},
                                    {"model.biases", "all"s},
                                    {"model.learned_positions", true},
                                    {"model.rotary_embedding", false}});
  return {{"llama", llama},
          {"phi3", llama},
          {"qwen2", with(qwen, {{"model.biases", "qkv"s}})},
          {"qwen3", with(qwen, {{"model.qk_norm", true}})},
          {"gemma2", with(gemma, {{"model.attention_softcap", 50.0},
                                  {"model.logit_softcap", 30.0},
                                  {"prefill.attention.window", std::int64_t{4096}},
                                  {"prefill.attention.full_every", std::int64_t{2}}})},
          {"gemma3", with(gemma, {{"model.qk_norm", true},
                                  {"model.rope_theta", 1e6},
                                  {"model.local_rope_theta", 1e4},
                                  {"prefill.attention.window", std::int64_t{1024}},
                                  {"prefill.attention.full_every", std::int64_t{6}}})},
          {"gpt2", gpt2},
          {"whisper", with(gpt2, {{"model.activation", "gelu"s},
                                  {"model.vocab_size", std::int64_t{51865}},
                                  {"model.max_positions", std::int64_t{448}}})}};
}

}  // namespace

void assume_family_options(WorkloadValues& values) {
  const auto rows = families(values.integer("model.hidden_dim"));
  for (const auto& [key, value] : rows.at(values.text("model.architecture")))
    values.assume(key, value);
}

}  // namespace vp_npu

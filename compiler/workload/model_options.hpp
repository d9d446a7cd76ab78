// What the transformer builder can vary. A model family is one choice of these options.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace vp_npu {

// Of an option, whether a key or a graph's operator gives it.
constexpr double kLeastFactor = 1e-6;
constexpr double kLargestFactor = 1e6;
constexpr double kLargestTheta = 1e12;

// The matrices of a layer that an adapter may change.
inline constexpr std::array kLoraTargets{"q", "k", "v", "o", "gate", "up", "down"};

enum class Norm : std::uint8_t { kRms, kLayer };

// The first two are gated.
enum class Nonlinearity : std::uint8_t { kSwiglu, kGeglu, kGeluTanh, kGelu };

struct Biases {
  bool qkv = false;
  bool output = false;
  bool ffn = false;
};

struct RopeScaling {
  enum class Type : std::uint8_t { kNone, kLinear, kLlama3, kPerFrequency };

  Type type = Type::kNone;
  double factor = 1;
  double low_freq_factor = 1;
  double high_freq_factor = 4;
  std::int64_t original_max_positions = 0;
  double attention_factor = 1;
};

// Sliding-window attention. Of every `full_every` layers, the last sees the whole context.
struct Windows {
  std::int64_t positions = 0;  // 0 for no windows
  std::int64_t full_every = 0;

  bool alternate() const { return positions != 0 && full_every != 0; }
  std::int64_t windowed_layers(std::int64_t layers) const {
    return positions == 0 ? 0 : layers - (full_every == 0 ? 0 : layers / full_every);
  }
};

// A mixture of experts in place of each layer's FFN.
struct Experts {
  std::int64_t count = 0;  // 0 for a dense model
  std::int64_t per_token = 0;
  bool normalises = true;  // the chosen ones' weights sum to 1, not those of all
};

struct ModelShape {
  std::string family;
  std::int64_t layers = 0;
  std::int64_t hidden_dim = 0;
  std::int64_t heads = 0;
  std::int64_t kv_heads = 0;
  std::int64_t head_dim = 0;
  std::int64_t ffn_dim = 0;  // of one expert, if there are any
  std::int64_t vocab_size = 0;
  std::int64_t max_positions = 0;  // 0 for any number
  bool tied_embeddings = false;

  Norm norm = Norm::kRms;
  double norm_eps = 1e-5;
  bool qk_norm = false;
  bool post_norms = false;
  Nonlinearity nonlinearity = Nonlinearity::kSwiglu;
  Biases biases;
  Experts experts;

  bool learned_positions = false;
  bool rotary = true;
  std::int64_t rotary_dim = 0;
  double rope_theta = 10000;
  double local_rope_theta = 0;  // unless 0, windowed layers use it, without scaling
  RopeScaling rope_scaling;

  Windows windows;
  double embedding_scale = 1;
  double attention_scale = 1;
  double attention_softcap = 0;  // these two are 0 for no cap
  double logit_softcap = 0;

  bool is_gated() const { return nonlinearity <= Nonlinearity::kGeglu; }
};

}  // namespace vp_npu

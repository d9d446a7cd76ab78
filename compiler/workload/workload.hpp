// A workload as the compiler sees it: checked, with every default filled in.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "models/arch/config/input_error.hpp"
#include "models/arch/data_type.hpp"

namespace vp_npu {

enum class TilePolicy : std::uint8_t { kMaxThroughput, kMinLatency, kMinEnergy };

// How a matrix of weights is stored, and what the MAC array makes of it.
struct WeightFormat {
  DataType stored = DataType::kInt8;
  DataType unpacked = DataType::kInt8;
  std::int64_t group = 0;  // integer weights per fp16 scale; 0 for one scale per output channel
};

struct ModelShape {
  std::int64_t layers = 0;
  std::int64_t hidden_dim = 0;
  std::int64_t heads = 0;
  std::int64_t kv_heads = 0;
  std::int64_t head_dim = 0;
  std::int64_t ffn_dim = 0;
  std::int64_t vocab_size = 0;
  bool tied_embeddings = false;
  bool rotary = true;
  double rope_theta = 10000;
  double norm_eps = 1e-5;
};

struct Precisions {
  WeightFormat weights;
  WeightFormat lm_head;  // the embedding table's too
  DataType activations = DataType::kFp16;
  DataType kv_cache = DataType::kFp16;
};

struct Constraints {
  std::optional<double> latency_target_ms;
  std::optional<double> ttft_target_ms;
  std::optional<double> max_power_mw;
  std::optional<double> thermal_budget_mw;
};

struct Workload {
  std::string name;  // the file's, without folder or extension
  ModelShape model;
  Precisions precisions;
  std::optional<std::uint64_t> weights_seed;  // random weights, and so a functional run

  std::int64_t max_seq_len = 0;
  std::int64_t prompt_tokens = 0;
  std::int64_t chunk_tokens = 0;  // per prefill pass; 0 lets the compiler choose
  std::int64_t max_new_tokens = 0;
  std::int64_t context_len = 0;

  TilePolicy prefill_policy = TilePolicy::kMaxThroughput;
  TilePolicy decode_policy = TilePolicy::kMinLatency;
  Constraints constraints;

  Origins origins;  // by workload key, such as "model.num_layers"
};

}  // namespace vp_npu

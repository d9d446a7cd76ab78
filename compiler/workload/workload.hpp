// A workload as the compiler sees it: checked, with every default filled in.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compiler/graph/row_format.hpp"
#include "compiler/workload/model_options.hpp"
#include "compiler/workload/speech.hpp"
#include "models/arch/config/input_error.hpp"
#include "models/arch/data_type.hpp"

namespace vp_npu {

namespace graph_file {
struct Description;
}

enum class TilePolicy : std::uint8_t { kMaxThroughput, kMinLatency, kMinEnergy };

constexpr DataType kScaleType = DataType::kFp16;  // of integer weights

// How a matrix of weights is stored, and what the MAC array makes of it.
struct WeightFormat {
  DataType stored = DataType::kInt8;
  DataType unpacked = DataType::kInt8;
  std::int64_t group = 0;  // integer weights per fp16 scale; 0 for one scale per output channel
};

constexpr std::int64_t kInt4Group = 128;  // weights per scale, unless a key says otherwise

inline WeightFormat usual_format(DataType type) {
  return {type, type, type == DataType::kInt4 ? kInt4Group : 0};
}

// A stored integer q stands for (q + offset) * scale.
struct Quantisation {
  double scale;
  std::int64_t offset;
};

struct Precisions {
  WeightFormat weights;
  WeightFormat lm_head;                          // the embedding table's too
  DataType activations = DataType::kFp16;        // always floating-point
  DataType projection_inputs = DataType::kFp16;  // the same, or integers in groups with a scale
  std::int64_t activation_group = 0;
  DataType kv_cache = DataType::kFp16;
  bool kv_zero_points = false;
  std::optional<Quantisation> logits;  // if they leave as uint16, not as fp32
};

// Sorting a whole vocabulary would cost the vector unit more than the rest of a step.
constexpr std::int64_t kNucleusCandidates = 1024;

// A stream samples as each request says, and is tuned for this.
struct SamplingRule {
  double temperature = 0;
  double top_p = 1;
  std::int64_t seed = 0;
  std::int64_t candidates = 0;  // the likeliest tokens that may be drawn; 0 for all
  bool nucleus_of_all = false;  // top_p is a share of the vocabulary's mass, not of theirs
  std::int64_t top_k = 0;

  bool is_greedy() const { return temperature == 0; }
  // That any request may ask for.
  std::int64_t most_candidates(std::int64_t vocabulary) const {
    return std::min(vocabulary, std::max(candidates, kNucleusCandidates));
  }
};

// What runs an operator, in the order of `model.placement`'s choices.
enum class Executor : std::uint8_t { kNpu, kGpu, kHost };

// Layers that follow one another.
struct LayerRun {
  std::int64_t first;
  std::int64_t count;
};

// An [m, k] input times [k, n] weights.
struct Gemm {
  std::int64_t m, k, n;
  WeightFormat weights;
  DataType input, output;
};

struct Constraints {
  std::optional<double> latency_target_ms;
  std::optional<double> ttft_target_ms;
  std::optional<double> max_power_mw;
  std::optional<double> thermal_budget_mw;
};

// The adapters that a context has room and matmuls for.
struct Lora {
  std::int64_t rank = 0;          // 0 for none
  std::set<std::string> targets;  // among q, k, v, o, gate, up and down
};

// A draft model proposes tokens, and one pass of the main model verifies them.
struct Speculation {
  std::int64_t tokens = 0;
  double acceptance_rate = 0;  // in timing runs: the chance of each, if those before were accepted
  ModelShape draft;
  Precisions precisions;
  std::optional<Speech> speech;
  std::optional<std::uint64_t> weights_seed;

  // 1 + rate + ... + rate^tokens, as the main model's own choice follows the accepted ones.
  double tokens_per_pass() const {
    double sum = 1;
    for (std::int64_t token = 0; token < tokens; ++token) sum = 1 + acceptance_rate * sum;
    return sum;
  }
};

struct Workload {
  std::string name;         // the file's, without folder or extension
  std::vector<Gemm> gemms;  // instead of a model and its lengths
  // If the file gives the operators. `model` then has only the sizes that a run needs.
  std::shared_ptr<const graph_file::Description> graph;
  ModelShape model;
  std::optional<Speech> speech;  // then `model` is the decoder
  Precisions precisions;
  std::optional<std::uint64_t> weights_seed;  // if the weights are random
  Lora lora;
  std::uint32_t routing_seed = 0;  // chooses the experts of a timing run
  std::optional<Speculation> speculation;
  bool is_draft = false;

  std::int64_t max_seq_len = 0;
  std::int64_t prompt_tokens = 0;
  std::int64_t chunk_tokens = 0;  // per prefill pass; 0 lets the compiler choose
  std::int64_t max_new_tokens = 0;
  std::int64_t context_len = 0;
  std::vector<LayerRun> layer_runs;  // those that run, rising
  std::int64_t batch = 1;
  std::int64_t beam_size = 1;
  std::int64_t kv_block_positions = 1;        // decode reads whole blocks
  std::int64_t cores = 0;                     // that share each layer; 0 lets the compiler choose
  std::int64_t pipeline_stages = 1;           // groups of cores that each decode some of the layers
  std::optional<std::int64_t> gpu_layers;     // none if the streams cannot use a GPU
  std::map<std::string, Executor> placement;  // the operators that the NPU does not run

  SamplingRule sampling;
  std::optional<std::int64_t> eos_token;      // instead of the checkpoint's
  std::vector<std::uint32_t> vocab_subset;    // empty for all tokens
  std::vector<std::uint32_t> special_tokens;  // the checkpoint's, which stay in any subset

  Constraints constraints;

  bool has_tokens = true;    // else the run is one pass from input tensors to output tensors
  bool has_weights = false;  // and so a functional run
  bool all_logits = false;   // of every prompt token, not only of the last
  bool keeps_cache = true;
  bool smart_mask = false;  // the cache's layout; every pass then has a whole chunk
  bool prefers_sram_cache = false;
  bool fuses = true;
  bool overlaps_dma = true;
  bool until_eos = false;
  TilePolicy prefill_policy = TilePolicy::kMaxThroughput;
  TilePolicy decode_policy = TilePolicy::kMinLatency;

  Origins origins;  // by workload key, such as "model.num_layers"

  bool is_gemm() const { return !gemms.empty(); }
  std::int64_t sequences() const { return batch * beam_size; }  // that decode together
  std::int64_t learned_positions() const {
    return model.max_positions == 0 ? context_len : std::min(context_len, model.max_positions);
  }
  // The host works between launches.
  bool is_guided() const { return speech || beam_size > 1 || speculation || is_draft; }
  bool may_cache_in_sram() const {
    return !is_guided() && placement.empty() && pipeline_stages == 1;
  }
};

inline RowFormat cache_format(const Workload& workload) {
  const Precisions& precisions = workload.precisions;
  return {precisions.kv_cache, is_integer(precisions.kv_cache) ? workload.model.head_dim : 0,
          precisions.kv_zero_points};
}

}  // namespace vp_npu

#include "compiler/workload/workload_reader.hpp"

#include <algorithm>
#include <fmt/core.h>

#include "compiler/workload/workload_keys.hpp"

namespace vp_npu {
namespace {

constexpr std::int64_t kAssumedVocabulary = 32000;
constexpr std::int64_t kInt4Group = 128;
// Leaves room in 63 bits for the bytes of each operand and for padding.
constexpr double kMaxMacs = 0x1p58;

// The name becomes the output folder's.
std::string read_name(const WorkloadValues& values) {
  std::string name = values.text("name");
  const bool plain = std::none_of(name.begin(), name.end(), [](unsigned char letter) {
    return letter < ' ' || letter == '/' || letter == '\\';
  });
  if (!plain || name.find_first_not_of('.') == std::string::npos) {
    throw InputError(values.origin("name"), "this cannot name a folder",
                     "give a name without slashes or control characters");
  }
  return name;
}

void check_heads(const ModelShape& model, const WorkloadValues& values) {
  if (model.heads % model.kv_heads != 0) {
    throw InputError(values.origin("model.num_kv_heads"),
                     fmt::format("it does not divide model.num_heads = {}", model.heads),
                     "give each KV head the same number of query heads");
  }
  if (model.rotary && model.head_dim % 2 != 0) {
    throw InputError(values.origin("model.head_dim"), "rotary embedding turns pairs of values",
                     "make model.head_dim even, or set model.rotary_embedding to false");
  }
  if (model.heads * model.head_dim > kMaxDimension) {
    throw InputError(values.origin("model.head_dim"),
                     fmt::format("with model.num_heads = {} the queries are over {} wide",
                                 model.heads, kMaxDimension),
                     "use fewer or smaller heads");
  }
}

ModelShape read_shape(WorkloadValues& values, Notices& notices) {
  ModelShape model;
  model.layers = values.integer("model.num_layers");
  model.hidden_dim = values.integer("model.hidden_dim");
  model.heads = values.integer("model.num_heads");
  model.ffn_dim = values.integer("model.ffn_dim");
  if (!values.has("model.head_dim") && model.hidden_dim % model.heads != 0) {
    throw InputError(values.origin("model.num_heads"),
                     fmt::format("it does not divide model.hidden_dim = {}", model.hidden_dim),
                     "change one of them, or give model.head_dim");
  }
  if (!values.has("model.vocab_size")) {
    notices.push_back(fmt::format("model.vocab_size is not given: assumed {}", kAssumedVocabulary));
  }
  values.assume("model.head_dim", model.hidden_dim / model.heads);
  values.assume("model.num_kv_heads", model.heads);
  values.assume("model.vocab_size", kAssumedVocabulary);
  model.head_dim = values.integer("model.head_dim");
  model.kv_heads = values.integer("model.num_kv_heads");
  model.vocab_size = values.integer("model.vocab_size");
  model.tied_embeddings = values.flag("model.tied_embeddings");
  model.rotary = values.flag("model.rotary_embedding");
  model.rope_theta = values.real("model.rope_theta");
  model.norm_eps = values.real("model.norm_eps");
  check_heads(model, values);
  if (!model.rotary && model.rope_theta != ModelShape{}.rope_theta) {
    notices.push_back(describe(values.origin("model.rope_theta")) +
                      " has no effect, because model.rotary_embedding is false");
  }
  return model;
}

DataType type_of(const WorkloadValues& values, const std::string& key) {
  return data_type_named(values.text(key)).value_or(DataType::kNone);
}

void read_groups(WorkloadValues& values, WeightFormat& weights, WeightFormat& lm_head) {
  const std::string key = "model.weight_group_size";
  const std::optional<std::int64_t> given = values.find<std::int64_t>(key);
  for (WeightFormat* format : {&weights, &lm_head}) {
    if (!is_integer(format->stored)) continue;
    format->group = given.value_or(format->stored == DataType::kInt4 ? kInt4Group : 0);
  }
  const std::int64_t largest = std::max(weights.group, lm_head.group);
  if (given.value_or(0) > largest) {
    throw InputError(values.origin(key), "floating-point weights have no scales",
                     "remove the key, or store the weights as int8 or int4");
  }
  // An int4 and an int8 matrix have different defaults, which no one number can stand for.
  const bool both_scaled = is_integer(weights.stored) && is_integer(lm_head.stored);
  if (!both_scaled || weights.group == lm_head.group) values.assume(key, largest);
}

Precisions read_precisions(WorkloadValues& values) {
  Precisions precisions;
  WeightFormat& weights = precisions.weights;
  weights.unpacked = type_of(values, "model.weight_precision");
  const bool packed = values.text("memory.weight_compression") == "int4_pack";
  weights.stored = packed ? DataType::kInt4 : weights.unpacked;

  values.assume("model.lm_head_precision", std::string(name_of(weights.stored)));
  const DataType head = type_of(values, "model.lm_head_precision");
  precisions.lm_head = head == weights.stored ? weights : WeightFormat{head, head};
  read_groups(values, weights, precisions.lm_head);

  values.assume("model.kv_cache_dtype", values.text("model.activation_precision"));
  precisions.activations = type_of(values, "model.activation_precision");
  precisions.kv_cache = type_of(values, "model.kv_cache_dtype");
  return precisions;
}

// Two keys give the prompt's length. The later layer wins, and within one layer they must agree.
std::int64_t read_prompt_tokens(WorkloadValues& values, std::int64_t max_seq_len) {
  const Setting bytes = values.setting("prefill.input_size_bytes");
  const Setting tokens = values.setting("prefill.prompt_tokens");
  const std::optional<std::int64_t> byte_count = values.find<std::int64_t>(bytes.key);
  if (byte_count.value_or(0) % kTokenIdBytes != 0) {
    throw InputError(bytes.origin, "the prompt is made of 4-byte token ids",
                     "give a multiple of 4, or use prefill.prompt_tokens");
  }
  const bool by_bytes = bytes.layer > tokens.layer;
  const Setting& winner = by_bytes ? bytes : tokens;
  const std::int64_t length = by_bytes
                                  ? values.integer(bytes.key) / kTokenIdBytes
                                  : values.find<std::int64_t>(tokens.key).value_or(max_seq_len);
  if (byte_count && tokens.value && *byte_count != kTokenIdBytes * values.integer(tokens.key)) {
    if (bytes.layer == tokens.layer) {
      throw InputError(tokens.origin, "it contradicts " + describe(bytes.origin),
                       "remove one of them; a token takes 4 bytes");
    }
    values.given().supersede(by_bytes ? tokens.key : bytes.key, winner);
  }
  if (length > max_seq_len) {
    throw InputError(winner.origin,
                     fmt::format("a prompt of {} tokens is longer than {}", length,
                                 describe(values.origin("prefill.max_seq_len"))),
                     "lower prefill.prompt_tokens, or raise prefill.max_seq_len");
  }
  // Either key then leads to the one that the user wrote.
  values.settle(tokens.key, length, winner.value ? &winner.origin : nullptr);
  values.settle(bytes.key, length * kTokenIdBytes, winner.value ? &winner.origin : nullptr);
  return length;
}

void read_lengths(WorkloadValues& values, Workload& workload, Notices& notices) {
  workload.max_seq_len = values.integer("prefill.max_seq_len");
  workload.prompt_tokens = read_prompt_tokens(values, workload.max_seq_len);
  workload.max_new_tokens = values.integer("decode.max_new_tokens");

  if (values.integer("prefill.chunk_tokens") > workload.max_seq_len) {
    notices.push_back(fmt::format("{} is cut to prefill.max_seq_len = {}",
                                  describe(values.origin("prefill.chunk_tokens")),
                                  workload.max_seq_len));
    values.settle("prefill.chunk_tokens", workload.max_seq_len);
  }
  workload.chunk_tokens = values.integer("prefill.chunk_tokens");

  values.assume("memory.context_len", workload.max_seq_len + workload.max_new_tokens);
  workload.context_len = values.integer("memory.context_len");
  if (workload.context_len > kMaxDimension) {
    throw InputError(values.origin("decode.max_new_tokens"),
                     fmt::format("with prefill.max_seq_len = {} the context is over {} tokens",
                                 workload.max_seq_len, kMaxDimension),
                     "lower one of them");
  }
  const std::int64_t needed =
      std::max(workload.max_seq_len, workload.prompt_tokens + workload.max_new_tokens);
  if (workload.context_len < needed) {
    throw InputError(
        values.origin("memory.context_len"),
        fmt::format("the cache must hold prefill.max_seq_len = {}, and the prompt's {} tokens "
                    "with decode.max_new_tokens = {}",
                    workload.max_seq_len, workload.prompt_tokens, workload.max_new_tokens),
        fmt::format("raise it to {}, or lower those", needed));
  }
}

// Bounds every count that the compiler and the statistics form from the dimensions.
void check_total_work(const Workload& workload, const WorkloadValues& values) {
  const ModelShape& model = workload.model;
  const auto hidden = static_cast<double>(model.hidden_dim);
  const auto context = static_cast<double>(workload.context_len);
  const auto queries = static_cast<double>(model.heads * model.head_dim);
  const double layer = hidden * (4 * queries + 3 * model.ffn_dim) + 2 * queries * context;
  const double macs = context * (model.layers * layer + hidden * model.vocab_size);
  if (macs > kMaxMacs) {
    throw InputError(values.origin("model.num_layers"),
                     fmt::format("with model.hidden_dim = {}, model.ffn_dim = {} and {} tokens of "
                                 "context, the run has more MACs ({:.1e}) than can be counted",
                                 model.hidden_dim, model.ffn_dim, workload.context_len, macs),
                     "use a smaller model or a shorter context");
  }
}

TilePolicy policy_of(const std::string& name) {
  if (name == "max_throughput") return TilePolicy::kMaxThroughput;
  return name == "min_latency" ? TilePolicy::kMinLatency : TilePolicy::kMinEnergy;
}

void read_constraints(const WorkloadValues& values, Workload& workload, Notices& notices) {
  workload.prefill_policy = policy_of(values.text("constraints.prefill_tile_policy"));
  workload.decode_policy = policy_of(values.text("constraints.decode_tile_policy"));
  Constraints& constraints = workload.constraints;
  constraints.latency_target_ms = values.find<double>("constraints.latency_target_ms");
  constraints.ttft_target_ms = values.find<double>("constraints.ttft_target_ms");
  constraints.max_power_mw = values.find<double>("constraints.max_power_mw");
  constraints.thermal_budget_mw = values.find<double>("constraints.thermal_budget_mw");
  if (constraints.latency_target_ms && workload.max_new_tokens == 0) {
    notices.push_back(describe(values.origin("constraints.latency_target_ms")) +
                      " has no effect, because there is no decode step");
  }
}

}  // namespace

Workload read_workload(WorkloadValues& values, Notices& notices) {
  Workload workload;
  workload.name = read_name(values);
  workload.model = read_shape(values, notices);
  workload.precisions = read_precisions(values);
  workload.weights_seed = values.find<std::int64_t>("model.weights_seed");
  read_lengths(values, workload, notices);
  check_total_work(workload, values);
  read_constraints(values, workload, notices);
  for (const char* key : {"decode.kv_read_stride_bytes", "constraints.max_power_mw",
                          "constraints.thermal_budget_mw"}) {
    if (values.has(key)) notices.push_back(describe(values.origin(key)) + " is not yet evaluated");
  }
  return workload;
}

}  // namespace vp_npu

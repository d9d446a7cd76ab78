#include <algorithm>

#include "compiler/workload/section_readers.hpp"

namespace vp_npu {
namespace {

constexpr std::int64_t kActivationGroup = 64;
constexpr Quantisation kLogitsWithin64{1.0 / 512, -32768};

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

void read_activations(WorkloadValues& values, Precisions& precisions) {
  const DataType type = type_of(values, "model.activation_precision");
  precisions.projection_inputs = type;
  precisions.activations = is_integer(type) ? DataType::kFp16 : type;
  if (is_integer(type)) {
    values.assume("model.activation_group_size", kActivationGroup);
    precisions.activation_group = values.integer("model.activation_group_size");
  } else {
    values.ignore("model.activation_group_size", "the activations are floating-point");
  }

  values.assume("model.kv_cache_dtype",
                std::string(name_of(type == DataType::kInt16 ? DataType::kFp16 : type)));
  precisions.kv_cache = type_of(values, "model.kv_cache_dtype");
  precisions.kv_zero_points = values.flag("model.kv_zero_points");
  if (precisions.kv_zero_points && !is_integer(precisions.kv_cache)) {
    throw InputError(values.origin("model.kv_zero_points"),
                     "a floating-point cache has no zero points",
                     "remove the key, or set model.kv_cache_dtype to int8");
  }
}

std::optional<Quantisation> read_logits(WorkloadValues& values) {
  if (type_of(values, "model.logits_dtype") == DataType::kFp32) {
    for (const char* key : {"model.logits_scale", "model.logits_offset"})
      values.ignore(key, "model.logits_dtype is fp32");
    return std::nullopt;
  }
  values.assume("model.logits_scale", kLogitsWithin64.scale);
  values.assume("model.logits_offset", kLogitsWithin64.offset);
  return Quantisation{values.real("model.logits_scale"), values.integer("model.logits_offset")};
}

}  // namespace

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

  read_activations(values, precisions);
  precisions.logits = read_logits(values);
  return precisions;
}

}  // namespace vp_npu

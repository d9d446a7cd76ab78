// The keys of a mixture of experts.
#include <fmt/core.h>

#include "compiler/workload/section_readers.hpp"

namespace vp_npu {

Experts read_experts(WorkloadValues& values, const ModelShape& model) {
  const char* count = "model.num_experts";
  const char* chosen = "model.experts_per_token";
  const char* normalises = "model.normalize_expert_weights";
  if (!values.has(count)) {
    if (values.has(chosen))
      throw InputError(values.origin(chosen), "it needs model.num_experts", "add that key");
    values.ignore(normalises, "model.num_experts is not given");
    return {};
  }
  if (!values.has(chosen))
    throw InputError(values.origin(count), "it needs model.experts_per_token", "add that key");
  if (values.integer(chosen) > values.integer(count)) {
    throw InputError(values.origin(chosen), "there are only " + describe(values.origin(count)),
                     fmt::format("lower it to {}", values.integer(count)));
  }
  if (model.biases.ffn) {
    throw InputError(values.origin(count),
                     "experts have no biases, but " + describe(values.origin("model.biases")),
                     "set model.biases to none, qkv or attention");
  }
  values.assume(normalises, true);
  return {values.integer(count), values.integer(chosen), values.flag(normalises)};
}

void read_routing(WorkloadValues& values, Workload& workload) {
  const char* seed = "model.routing_seed";
  if (workload.model.experts.count == 0) {
    values.ignore(seed, "model.num_experts is not given");
  } else {
    if (workload.smart_mask) refuse_pair(values, "model.num_experts", "memory.kv_cache_layout");
    if (workload.speech) refuse_pair(values, "model.num_experts", "model.architecture");
    if (workload.has_weights) values.ignore(seed, "the router chooses when there are weights");
  }
  workload.routing_seed = values.find<std::int64_t>(seed).value_or(1);
}

}  // namespace vp_npu

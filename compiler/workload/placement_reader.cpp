// The keys that say where operators and layers run.
#include <fmt/core.h>

#include "compiler/workload/graph_section.hpp"
#include "compiler/workload/section_readers.hpp"
#include "compiler/workload/workload_keys.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

bool has_operator(const Workload& workload, const std::string& name) {
  if (workload.graph) return placed_operators(*workload.graph).count(name) != 0;
  if (name == "encoder" || starts_with(name, "cross_")) return workload.speech.has_value();
  return name != (workload.model.is_gated() ? "up_proj" : "gate_up_proj");
}

// Returns a key that moves something off the NPU, or nothing.
std::string read_executors(const WorkloadValues& values, Workload& workload) {
  const std::string prefix = kPlacementKeys;
  const std::string all = prefix + "all";
  std::string moving;
  for (const WorkloadKey& row : workload_keys()) {
    const std::string& key = row.parameter.name;
    if (!starts_with(key, prefix) || key == all) continue;
    const std::string name = key.substr(prefix.size());
    if (!has_operator(workload, name)) {
      if (!values.has(key)) continue;
      throw InputError(values.origin(key),
                       fmt::format("this {} model has no such operator", workload.model.family),
                       "name one of those that a result lists");
    }
    const std::string& deciding = values.has(key) ? key : all;
    const auto executor = values.choice<Executor>(deciding);
    if (executor == Executor::kNpu) continue;
    workload.placement[name] = executor;
    moving = deciding;
  }
  return moving;
}

void check_stages(const WorkloadValues& values, const Workload& workload, const char* key) {
  if (workload.max_new_tokens == 0) refuse_pair(values, key, "decode.max_new_tokens");
  if (workload.smart_mask) refuse_pair(values, key, "memory.kv_cache_layout");
  if (workload.batch == 1) {
    throw InputError(values.origin(key), "the layers of one sequence cannot overlap",
                     "raise decode.batch, or leave this out");
  }
  if (workload.pipeline_stages > workload.model.layers) {
    throw InputError(values.origin(key),
                     "the model has only " + describe(values.origin("model.num_layers")),
                     fmt::format("lower it to {}", workload.model.layers));
  }
}

}  // namespace

void read_placement(WorkloadValues& values, Workload& workload) {
  std::string splitting = read_executors(values, workload);
  const char* stages = "model.pipeline_stages";
  workload.pipeline_stages = values.integer(stages);
  if (workload.pipeline_stages > 1) {
    if (!splitting.empty()) refuse_pair(values, stages, splitting);
    check_stages(values, workload, stages);
    splitting = stages;
  }
  if (splitting.empty()) return;
  if (workload.gpu_layers > 0) refuse_pair(values, splitting, "model.gpu_layers");
  workload.gpu_layers.reset();
}

}  // namespace vp_npu

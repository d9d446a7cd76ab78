#include "compiler/workload/graph_keys.hpp"

#include <set>

#include "compiler/workload/model_request.hpp"
#include "compiler/workload/workload_keys.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

// What the operators say instead.
bool is_shape_key(const std::string& key) {
  static const std::set<std::string> kOthers{
      "model.name",         "model.architecture",  "model.max_positions",
      "model.multilingual", "model.approximation", "model.weights_seed",
      "model.logits_dtype", "model.logits_scale",  "model.logits_offset"};
  return starts_with(key, "model.") && kOthers.count(key) == 0 && describes_model(key);
}

bool goes_with_one_pass(const std::string& key) {
  static const std::set<std::string> kKeys{"model.name",
                                           "model.weight_precision",
                                           "model.weight_group_size",
                                           "model.activation_precision",
                                           "model.activation_group_size",
                                           "model.kv_cache_dtype",
                                           "model.kv_zero_points",
                                           "model.weights_seed",
                                           "model.routing_seed",
                                           "prefill.required_layers",
                                           "memory.weight_compression",
                                           "compiler.fusion",
                                           "compiler.dma_overlap",
                                           "constraints.max_power_mw",
                                           "constraints.thermal_budget_mw"};
  return goes_with_gemm(key) || is_graph_key(key) || kKeys.count(key) != 0;
}

}  // namespace

bool is_graph_key(const std::string& key) {
  return starts_with(key, "graph.");
}

bool graph_has_tokens(const WorkloadValues& values) {
  return !values.has("graph.rows") && !values.find<bool>("graph.isolated").value_or(false);
}

bool goes_with_graph(const std::string& key, bool has_tokens) {
  return key != kGemmKey && (has_tokens ? !is_shape_key(key) : goes_with_one_pass(key));
}

void refuse_for_graph(const Setting& setting, const WorkloadValues& values) {
  if (!values.has(kGraphKey)) {
    throw InputError(setting.origin, std::string("it needs ") + kGraphKey,
                     "add that key; `vp_npu compile --emit-graph` writes a graph to start from");
  }
  if (setting.layer == Layer::kPrompt && !graph_has_tokens(values))
    refuse_without_tokens(setting.origin.source);
  if (is_shape_key(setting.key)) {
    throw InputError(setting.origin, "the graph gives the model's shape and options",
                     "remove this key, and change graph.sizes or the operators instead");
  }
  throw InputError(setting.origin, "a graph without tokens does not take this key", "remove it");
}

void refuse_without_tokens(const std::string& option) {
  throw InputError({option}, "this graph has no tokens",
                   R"(give its tensors with --input FILE.npy, and mark results "output": true)");
}

}  // namespace vp_npu

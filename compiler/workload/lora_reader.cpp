// The keys that make room for LoRA adapters.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "compiler/workload/free_forms.hpp"
#include "compiler/workload/graph_section.hpp"
#include "compiler/workload/section_readers.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

using Json = nlohmann::json;

constexpr const char* kRank = "model.lora.rank";
constexpr const char* kTargets = "model.lora.targets";

std::vector<std::string> possible_targets(const ModelShape& model) {
  std::vector<std::string> targets{"q", "k", "v", "o"};
  if (model.experts.count != 0) return targets;
  if (model.is_gated()) targets.emplace_back("gate");
  targets.insert(targets.end(), {"up", "down"});
  return targets;
}

std::vector<std::string> targets_of_graph(const WorkloadValues& values, const Workload& workload) {
  const std::vector<std::string> all(kLoraTargets.begin(), kLoraTargets.end());
  const std::set<std::string> matrices = layer_matrices(*workload.graph);
  std::vector<std::string> targets;
  for (const std::string& name : all) {
    if (matrices.count(name) != 0) targets.push_back(name);
  }
  if (!targets.empty()) return targets;
  throw InputError(values.origin(kRank), "the graph's layers have no matrix that can be adapted",
                   "call their weights " + one_of(all) + ", as `--emit-graph` does");
}

std::set<std::string> read_targets(const Setting& setting,
                                   const std::vector<std::string>& possible) {
  const Json given = json_of(setting);
  if (given == "all") return {possible.begin(), possible.end()};
  const auto is_possible = [&](const Json& item) {
    return std::find(possible.begin(), possible.end(), item) != possible.end();
  };
  if (given.is_array() && !given.empty() && std::all_of(given.begin(), given.end(), is_possible))
    return given;
  throw InputError(setting.origin, "this names no matrices of the model that can be adapted",
                   R"(use "all", or a list out of )" + one_of(possible));
}

}  // namespace

Lora read_lora(WorkloadValues& values, const Workload& workload) {
  if (!values.has(kRank)) {
    values.ignore(kTargets, "model.lora.rank is not given");
    return {};
  }
  if (workload.speech) refuse_pair(values, kRank, "model.architecture");
  values.assume(kTargets, std::string("all"));
  return {values.integer(kRank), read_targets(values.setting(kTargets),
                                              workload.graph ? targets_of_graph(values, workload)
                                                             : possible_targets(workload.model))};
}

}  // namespace vp_npu

#include "models/arch/builtin/descriptions.hpp"

#include <vector>

namespace vp_npu {
namespace {

std::vector<ModelDeclaration> descriptions() {
  return {describe_in_order_command_processor(),
          describe_strided_dma(),
          describe_banked_sram(),
          describe_ideal_sram(),
          describe_systolic_mac(),
          describe_adder_tree_mac(),
          describe_simd_vector(),
          describe_shared_bus_interconnect(),
          describe_lpddr_dram(),
          describe_fixed_latency_dram()};
}

}  // namespace

Catalogue builtin_catalogue() {
  Catalogue catalogue;
  for (const ModelDeclaration& model : descriptions()) catalogue.push_back(model.info);
  return catalogue;
}

CostModel builtin_costs(const Hardware& hardware) {
  CostModel costs = platform_costs(hardware);
  for (const ModelDeclaration& model : descriptions()) {
    const Component& chosen = hardware[model.info.role];
    if (chosen.model == model.info.name) model.describe_costs(chosen.parameters, costs);
  }
  return costs;
}

}  // namespace vp_npu

// The built-in models' parameters and cost formulas. They are apart from the modules, so that the
// compiler links without SystemC.
#pragma once

#include "models/arch/model_declaration.hpp"

namespace vp_npu {

ModelDeclaration describe_in_order_command_processor();
ModelDeclaration describe_strided_dma();
ModelDeclaration describe_banked_sram();
ModelDeclaration describe_ideal_sram();
ModelDeclaration describe_systolic_mac();
ModelDeclaration describe_adder_tree_mac();
ModelDeclaration describe_simd_vector();
ModelDeclaration describe_shared_bus_interconnect();
ModelDeclaration describe_lpddr_dram();
ModelDeclaration describe_fixed_latency_dram();

// As those of `builtin_models()`.
Catalogue builtin_catalogue();
CostModel builtin_costs(const Hardware& hardware);

}  // namespace vp_npu

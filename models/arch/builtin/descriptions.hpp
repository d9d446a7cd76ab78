// The built-in models' parameters and cost formulas. They are apart from the modules, so that the
// compiler links without SystemC.
#pragma once

#include "models/arch/model_description.hpp"

namespace vp_npu {

ModelDescription describe_in_order_command_processor();
ModelDescription describe_strided_dma();
ModelDescription describe_banked_sram();
ModelDescription describe_ideal_sram();
ModelDescription describe_systolic_mac();
ModelDescription describe_adder_tree_mac();
ModelDescription describe_simd_vector();
ModelDescription describe_shared_bus_interconnect();
ModelDescription describe_lpddr_dram();
ModelDescription describe_fixed_latency_dram();

// As those of `builtin_models()`.
Catalogue builtin_catalogue();
CostModel builtin_costs(const Hardware& hardware);

}  // namespace vp_npu

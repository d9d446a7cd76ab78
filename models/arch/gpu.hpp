// The platform's GPU is one more executor of the instruction set. This describes it as hardware.
#pragma once

#include "models/arch/cost_model.hpp"
#include "models/arch/hardware.hpp"

namespace vp_npu {

// Built-in models with the rates of the `gpu` keys, on the same memory and transport.
Hardware gpu_hardware(const Hardware& platform);

// `platform_costs` are the NPU's, which know the DRAM.
CostModel gpu_costs(const Hardware& gpu, const CostModel& platform_costs);

}  // namespace vp_npu

// The platform's GPU is one more executor of the instruction set. So is the host's CPU, for
// operators that are placed there. This describes them as hardware.
#pragma once

#include "models/arch/cost_model.hpp"
#include "models/arch/hardware.hpp"

namespace vp_npu {

// Built-in models with the rates of the `gpu` keys, on the same memory and transport.
Hardware gpu_hardware(const Hardware& platform);
// Likewise with the `host` keys.
Hardware host_hardware(const Hardware& platform);

// Of either. `platform_costs` are the NPU's, which know the DRAM.
CostModel gpu_costs(const Hardware& gpu, const CostModel& platform_costs);

}  // namespace vp_npu

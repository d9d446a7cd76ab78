// The built-in models of the DRAM role.
#pragma once

#include "models/common/component.hpp"

namespace vp_npu {

Implementation lpddr_dram();          // "banked"
Implementation fixed_latency_dram();  // "fixed"

}  // namespace vp_npu

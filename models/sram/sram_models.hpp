#pragma once

#include "models/common/component.hpp"

namespace vp_npu {

Implementation banked_sram();
Implementation ideal_sram();

}  // namespace vp_npu

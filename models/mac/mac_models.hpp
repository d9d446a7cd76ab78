#pragma once

#include "models/common/component.hpp"

namespace vp_npu {

Implementation systolic_mac();
Implementation adder_tree_mac();

}  // namespace vp_npu

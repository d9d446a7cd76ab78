#pragma once

#include "models/common/component.hpp"

namespace vp_npu {

Implementation systolic_mac();

}  // namespace vp_npu

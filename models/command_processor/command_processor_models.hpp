#pragma once

#include "models/common/component.hpp"

namespace vp_npu {

Implementation in_order_command_processor();

}  // namespace vp_npu

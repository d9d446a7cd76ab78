// The built-in models of the interconnect role.
#pragma once

#include "models/common/component.hpp"

namespace vp_npu {

Implementation shared_bus_interconnect();  // "shared_bus"

}  // namespace vp_npu

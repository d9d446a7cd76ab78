#pragma once

#include "models/arch/config/settings.hpp"
#include "models/arch/hardware.hpp"

namespace vp_npu {

// Settings for a request's `input`, which make its hardware this one.
Settings hardware_settings(const Hardware& hardware);

}  // namespace vp_npu

#pragma once

#include "models/common/registry.hpp"

namespace vp_npu {

Registry builtin_models();

}  // namespace vp_npu

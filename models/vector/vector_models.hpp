#pragma once

#include "models/common/component.hpp"

namespace vp_npu {

Implementation simd_vector();

}  // namespace vp_npu

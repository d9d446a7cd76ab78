#pragma once

#include "models/common/component.hpp"

namespace vp_npu {

Implementation strided_dma();

}  // namespace vp_npu

// Models that break their role's contract. Each is named "planted", and its parameter `flaw` says
// how.
#pragma once

#include "models/common/registry.hpp"

namespace vp_npu::test {

Registry with_planted_models();

}  // namespace vp_npu::test

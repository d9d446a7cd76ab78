// What the pattern of a difference says about its cause.
#pragma once

#include <string>

#include "platform/tensors/difference.hpp"

namespace vp_npu {

// One line, or nothing. `difference` is what measure_difference found in the same arguments.
std::string hint_for(const Difference& difference, const Tensor& ours, const Tensor& reference,
                     double tolerance);

}  // namespace vp_npu

#pragma once

#include "traces/result/run_result.hpp"

namespace vp_npu {

// Groups with a `title` and `rows`. A row has its `name`, the values `a` and `b`, the same for
// people in `a_text` and `b_text`, the relative `change`, and whether that `is_better`.
Result differences(const Result& a, const Result& b);

}  // namespace vp_npu

#pragma once

#include <string>

#include "platform/cli/result.hpp"

namespace vp_npu {

// Empty without a draft.
std::string speculation_text(const Result& result);

}  // namespace vp_npu

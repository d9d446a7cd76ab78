// The summary's first lines: the model, the hardware and the mode.
#pragma once

#include <string>

#include "platform/cli/result.hpp"

namespace vp_npu {

std::string setup_text(const Result& result);

}  // namespace vp_npu

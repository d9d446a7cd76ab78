#pragma once

#include <string>

#include "models/arch/fault.hpp"

namespace vp_npu {

[[noreturn]] inline void refuse_command(const std::string& problem) {
  throw DeviceFault(VP_NPU_FAULT_BAD_COMMAND, problem);
}

}  // namespace vp_npu

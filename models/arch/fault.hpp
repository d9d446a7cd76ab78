#pragma once

#include <stdexcept>
#include <string>

#include "firmware/registers.h"

namespace vp_npu {

// Something that the simulated device cannot do. The command processor turns it into a fault.
class DeviceFault : public std::runtime_error {
 public:
  DeviceFault(vp_npu_fault code, const std::string& detail)
      : std::runtime_error(detail), code_(code) {}
  vp_npu_fault code() const { return code_; }

 private:
  vp_npu_fault code_;
};

}  // namespace vp_npu

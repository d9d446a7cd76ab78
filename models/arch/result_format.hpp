// The `mode` of a result.json, whoever writes it.
#pragma once

#include "models/arch/config/format_versions.hpp"
#include "models/arch/hardware.hpp"

namespace vp_npu {

inline const char* mode_of(const Hardware& hardware) {
  return hardware.moves_data ? "functional, exact" : "timing, exact";
}

}  // namespace vp_npu

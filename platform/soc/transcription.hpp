#pragma once

#include "platform/soc/launcher.hpp"

namespace vp_npu {

// Window by window: each stream's audio goes through the encoder, and then all decode together.
void transcribe(Launcher& launcher);

}  // namespace vp_npu

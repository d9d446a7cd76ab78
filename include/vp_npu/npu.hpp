// The NPU as a SystemC module. Link vp_npu::models. docs/embedding.md says what is promised.
#pragma once

#include "include/vp_npu/hardware.hpp"
#include "models/npu/builtin_models.hpp"
#include "models/npu/npu.hpp"
#include "models/transport/bus_width_adapter.hpp"

// The NPU as a SystemC module. Link vp_npu::models. docs/embedding.md says what is promised.
#pragma once

#include "models/npu/builtin_models.hpp"
#include "models/npu/npu.hpp"

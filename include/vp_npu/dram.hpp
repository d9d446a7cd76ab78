// The DRAM model, with or without an NPU. Link vp_npu::models.
#pragma once

#include "models/dram/dram.hpp"

// What a component model is written against. Link vp_npu::models.
#pragma once

#include "models/common/registry.hpp"

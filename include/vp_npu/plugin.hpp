// What a component model is written against. Link vp_npu::models. docs/swapping.md says what is
// promised.
#pragma once

#include "models/common/registry.hpp"
#include "models/numerics/number_formats.hpp"
#include "models/numerics/operand_rows.hpp"
#include "models/plugin/entry_point.hpp"

#pragma once

#include "compiler/checkpoint/config_section.hpp"
#include "compiler/checkpoint/model_description.hpp"

namespace vp_npu {

// Reads rope_parameters, or the older rope_theta and rope_scaling. Throws InputError.
void add_hf_rotary(ModelDescription& model, const ConfigSection& config);

}  // namespace vp_npu

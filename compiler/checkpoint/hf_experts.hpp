#pragma once

#include <string_view>

#include "compiler/checkpoint/config_section.hpp"
#include "compiler/checkpoint/model_description.hpp"

namespace vp_npu {

// Reads the experts of Mixtral and Qwen3-MoE, and refuses any in other models. Throws InputError.
void add_hf_experts(ModelDescription& model, const ConfigSection& config,
                    std::string_view model_type);

}  // namespace vp_npu

// Hugging Face's config.json, read as transformers reads it. Failures are InputErrors.
#pragma once

#include "compiler/checkpoint/config_section.hpp"
#include "compiler/checkpoint/model_description.hpp"

namespace vp_npu {

ModelDescription describe_hf_model(const ConfigSection& file);

}  // namespace vp_npu

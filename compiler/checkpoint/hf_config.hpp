// Hugging Face's config.json, read as transformers reads it. Failures are InputErrors.
#pragma once

#include "compiler/checkpoint/config_section.hpp"
#include "compiler/checkpoint/model_description.hpp"

namespace vp_npu {

// With `approximates`, a model_type that is not known gives an approximation and not an error.
ModelDescription describe_hf_model(const ConfigSection& file, bool approximates);

}  // namespace vp_npu

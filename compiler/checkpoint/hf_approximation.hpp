// A model of an unknown family, from the keys that most families share. It is for timing only.
#pragma once

#include "compiler/checkpoint/config_section.hpp"
#include "compiler/checkpoint/model_description.hpp"

namespace vp_npu {

// Sets model.approximation. Its notices say what was assumed, and list the keys that were not
// understood. Throws InputError, which names all the keys that are missing.
ModelDescription approximate_hf_model(const ConfigSection& file);

}  // namespace vp_npu

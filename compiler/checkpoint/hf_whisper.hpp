// Whisper's config.json and generation_config.json. Both functions throw InputError.
#pragma once

#include "compiler/checkpoint/model_description.hpp"

namespace vp_npu {

ModelDescription describe_whisper(const ConfigSection& config);

void add_speech_tokens(ModelDescription& model, const ConfigSection& generation);

}  // namespace vp_npu

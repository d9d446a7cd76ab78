// Text to token ids and back. Link vp_npu::runtime.
#pragma once

#include "models/arch/config/input_error.hpp"
#include "platform/runtime/tokenizer/tokenizer.hpp"
